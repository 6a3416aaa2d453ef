package snowflake

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/sqlapi"
)

var (
	// Older releases refuse a statement in the status line of a success.
	refusedStatus = regexp.MustCompile(`^(Grant|Revoke) (not|partially) executed`)
	idleStatus    = regexp.MustCompile(`\b0 objects affected`)
)

func (b *backend) exec(ctx context.Context, sql string) (status string, err error) {
	if err := b.writes.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer b.writes.Release(1)
	if status, err = b.client.Exec(ctx, sql); refusedStatus.MatchString(status) {
		err = &sqlapi.Error{Code: sqlapi.NotExecuted, Message: status}
	}
	return status, explain(err)
}

// revoke leaves to the read-back, as transient, each failure that need not be
// one: the object may have gone since the read, a dependent grant may be going
// in the same run, and a revoke that does nothing may be a repeat.
func (b *backend) revoke(ctx context.Context, rest string, mayBeIdle bool) error {
	status, err := b.exec(ctx, "REVOKE "+rest)
	switch {
	case errors.Is(err, acl.ErrNotFound):
	case sqlapi.Refused(err) && strings.Contains(strings.ToLower(err.Error()), "dependent grant"):
		err = fmt.Errorf("%w; aclctl never uses CASCADE, so first revoke the grants that depend on this one", err)
	case mayBeIdle && idleStatus.MatchString(status):
		err = errors.New("the revoke had no effect; " + leastPrivilege)
	default:
		return err
	}
	return acl.Classify(acl.ErrTransient, err)
}

// explain adds the mend to a refusal.
func explain(err error) error {
	if sqlapi.Refused(err) && errors.Is(err, acl.ErrDenied) {
		return fmt.Errorf("%w; %s", err, leastPrivilege)
	}
	return err
}
