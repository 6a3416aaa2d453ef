package unity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

func (b *backend) Check(ctx context.Context, p acl.Part, _ acl.Snapshot, edits []acl.Edit, _ []acl.Ref) error {
	n, err := locate(p.Kind, p.Name)
	if err != nil {
		return err
	}
	var errs []error
	checked := map[string]bool{}
	for _, e := range edits {
		switch {
		case e.Op == acl.Transfer:
			errs = append(errs, b.checkTransfer(ctx, n, e.Subject))
		case e.Op == acl.Add && !checked[e.Value]:
			checked[e.Value] = true
			errs = append(errs, b.checkGrant(ctx, n, e.Value))
		}
	}
	return errors.Join(errs...)
}

func (b *backend) checkGrant(ctx context.Context, n node, privilege string) error {
	switch {
	case n.securable == table && (privilege == "MODIFY" || privilege == "REFRESH"):
		found, _, err := b.listed(ctx, n)
		// Sources differ on REFRESH for streaming tables, so the service decides.
		if err != nil || found.TableType == "STREAMING_TABLE" || !slices.Contains(found.unfit(), privilege) {
			return err
		}
		return fmt.Errorf("%s does not apply to a table of type %s; take it out of the spec", privilege, b.client.Scrub(found.TableType))
	case privilege == "EXTERNAL_USE_SCHEMA":
		top := n.lineage()[0]
		owner, err := b.owner(ctx, top)
		if err != nil || b.isSelf(owner) {
			return err
		}
		return b.refuse(ctx, n, fmt.Errorf("only the owner of %s may grant EXTERNAL_USE_SCHEMA; apply as that owner", top))
	}
	return nil
}

func (b *backend) checkTransfer(ctx context.Context, n node, owner string) error {
	switch {
	case b.admin:
		return nil
	case n.securable == share:
		return b.refuse(ctx, n, errors.New("only a metastore admin may change the owner of a share; apply as one"))
	case b.isSelf(owner):
		return nil
	case n.securable == table:
		if found, _, err := b.listed(ctx, n); err != nil || !found.isView() {
			return err
		}
	case n.securable != function && n.securable != model:
		return nil
	}
	return b.refuse(ctx, n, errors.New("only a metastore admin may give a view, a function or a model to anyone but itself and its groups; apply as one"))
}

// refuse reports a limit on who may write. It spares a caller that can only
// plan, since someone else will apply, and one whose groups are not all known.
func (b *backend) refuse(ctx context.Context, n node, reason error) error {
	if b.allowUnproven {
		return nil
	}
	if !b.admin {
		if writes, err := b.controls(ctx, n.lineage()); err != nil || !writes {
			return err
		}
	}
	return acl.Classify(acl.ErrDenied, fmt.Errorf("%w. %s", reason, nestedGroups))
}

// guarded privileges survive the removal of ALL_PRIVILEGES, and not everyone
// who manages an object may grant them.
func guarded(privilege string) bool { return strings.HasPrefix(privilege, "EXTERNAL_USE_") }
