package snowflake

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
	"aclctl/pkg/backends/snowflake/sqlapi"
	"aclctl/pkg/backends/wire"
)

const (
	// maxWrites bounds the writes in flight over all roles.
	maxWrites = 32
	// maxLookups bounds the listings that one call waits for at once.
	maxLookups = 8
)

type backend struct {
	client  *sqlapi.Client
	session acl.Session
	caller  caller
	writes  *semaphore.Weighted

	listings  wire.Memo[string, listing]
	probes    wire.Memo[string, struct{}]
	needs     wire.Memo[struct{}, []acl.Need]
	foldsCase wire.Memo[struct{}, bool]
	// lastRows holds each role's grantRows, so that a ledger does not read them again.
	lastRows sync.Map
}

func open(ctx context.Context, c acl.Config) (acl.Backend, error) {
	client, err := sqlapi.New(c)
	if err != nil {
		return nil, err
	}
	b := &backend{client: client, writes: semaphore.NewWeighted(maxWrites)}
	if err := b.identify(ctx); err != nil {
		return nil, err
	}
	var g errgroup.Group
	g.Go(func() error { return b.findActiveRoles(ctx) })
	g.Go(func() error { return unlessRefused(b.findManagers(ctx)) })
	g.Go(func() error { return unlessRefused(b.findLogin(ctx)) })
	if err := g.Wait(); err != nil {
		return nil, err
	}
	if _, proven := b.caller.manager(); !proven && !c.AllowUnproven {
		return nil, acl.Classify(acl.ErrDenied, fmt.Errorf(
			"role %s does not hold MANAGE GRANTS, so Snowflake would hide grants from it; %s; or pass --allow unproven-view if it has that by a route that SHOW GRANTS omits",
			b.caller.role.name, leastPrivilege))
	}
	b.session.Self = b.caller.principals()
	return b, nil
}

// identify learns the caller, and the account's name, which is the same
// through any of its URLs.
func (b *backend) identify(ctx context.Context) error {
	const who = "SELECT CURRENT_USER(), CURRENT_ROLE()"
	table, err := b.client.Query(ctx, who+", CURRENT_ORGANIZATION_NAME(), CURRENT_ACCOUNT_NAME()")
	if sqlapi.Refused(err) {
		table, err = b.client.Query(ctx, who)
	}
	if err != nil {
		return err
	}
	cells := make([]string, 4)
	for _, row := range table.Rows {
		for i, column := range table.Columns[:min(len(cells), len(table.Columns))] {
			cells[i] = row.Get(strings.ToLower(column))
		}
	}
	if slices.Contains(cells[:2], "") {
		return errors.New("the Snowflake session has no user or no role; set SNOWFLAKE_ROLE, or the connection's role")
	}
	b.caller.user, b.caller.role = principal{userType, ident.New(cells[0])}, accountRole(cells[1])
	b.session = acl.Session{Host: b.client.Host, Service: b.client.Host}
	if !slices.Contains(cells[2:], "") {
		b.session.Service = cells[2] + "-" + cells[3]
	}
	return nil
}

func (b *backend) Session() acl.Session { return b.session }

// unlessRefused is for a statement whose refusal only leaves something unknown.
func unlessRefused(err error) error {
	if sqlapi.Refused(err) {
		return nil
	}
	return err
}

// reachable refuses a name that Snowflake would take for its namesake in upper
// case. A request cannot turn that parameter off, but an alias shows it.
func (b *backend) reachable(ctx context.Context, name ident.Name) error {
	if text := name.String(); text == strings.ToUpper(text) {
		return nil
	}
	folds, err := b.foldsCase.Get(struct{}{}, func() (bool, error) {
		table, err := b.client.Query(ctx, `SELECT CURRENT_ROLE() AS "Probe"`)
		return err == nil && table.Columns[0] == "PROBE", unlessRefused(err)
	})
	if folds {
		return fmt.Errorf("QUOTED_IDENTIFIERS_IGNORE_CASE is on, so no statement can name %s; run ALTER USER %s SET QUOTED_IDENTIFIERS_IGNORE_CASE = FALSE", name, b.caller.user.name)
	}
	return err
}

// eachSubject runs do on each subject's edits, several at once, and joins the
// errors in the order of the subjects.
func eachSubject(edits []acl.Edit, limit int, do func(subject string, edits []acl.Edit) error) error {
	bySubject := map[string][]acl.Edit{}
	for _, e := range edits {
		if e.Op == acl.Add || e.Op == acl.Remove {
			bySubject[e.Subject] = append(bySubject[e.Subject], e)
		}
	}
	errs := make([]error, len(bySubject))
	var g errgroup.Group
	g.SetLimit(limit)
	for i, subject := range slices.Sorted(maps.Keys(bySubject)) {
		g.Go(func() error {
			if err := do(subject, bySubject[subject]); err != nil {
				errs[i] = fmt.Errorf("%s: %w", subject, err)
			}
			return nil
		})
	}
	return errors.Join(append(errs, g.Wait())...)
}
