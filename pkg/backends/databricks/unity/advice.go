package unity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"aclctl/pkg/acl"
)

const nestedGroups = "If the caller's authority comes through a nested group, pass --allow unproven-view"

// advice names the least privilege that manages the grants on n.
func (n node) advice() string { return n.adviceOn(n) }

// adviceOn names the least privilege on n that manages the objects of a kind
// there: n itself, or what lies in it.
func (s *securable) adviceOn(n node) string {
	switch {
	case s == metastore:
		return s.adviceToList()
	case s.seenWith != "":
		return fmt.Sprintf("to plan, grant %s on the metastore; to apply, use the owner of %s or a metastore admin", s.seenWith, n)
	}
	where := n.String()
	if n.parts > 1 {
		where += " or a parent"
	}
	uses := []string{"", ", with USE_CATALOG", ", with USE_CATALOG and USE_SCHEMA"}[s.parts-1]
	return fmt.Sprintf("to plan, grant READ_METADATA on %s; to apply, ownership or MANAGE there%s", where, uses)
}

// adviceToList names the least privilege that shows all of a kind in the metastore.
func (s *securable) adviceToList() string {
	return fmt.Sprintf("grant %s on the metastore to plan, or use a metastore admin", cmp.Or(s.seenWith, readMetadata))
}

func (b *backend) unproven(what, advice string) error {
	return acl.Classify(acl.ErrDenied, fmt.Errorf(
		"cannot prove that %s sees %s, and Unity Catalog hides the rest without a word; %s. %s", b.self[0], what, advice, nestedGroups))
}

// denied adds the mend to a refusal.
func (n node) denied(err error) error {
	if strings.Contains(err.Error(), "not accessible in current workspace") {
		return fmt.Errorf("%w; it is bound to other workspaces, so manage it through one of them", err)
	}
	return fmt.Errorf("%w; %s", err, n.advice())
}

// explain adds the mend to a failed read of n. It lets an absence stand only
// if the caller would have been shown the object.
func (b *backend) explain(ctx context.Context, n node, err error) error {
	switch {
	case errors.Is(err, acl.ErrDenied):
		return n.denied(err)
	case !errors.Is(err, acl.ErrNotFound):
		return err
	case n.lineage()[0] == node{catalog, "hive_metastore"}:
		return fmt.Errorf("%w; hive_metastore is outside Unity Catalog", err)
	case strings.Contains(n.name, "`"):
		err = fmt.Errorf("%w; write names without SQL's backticks", err)
	}
	proof := b.prove(ctx, n.parent(), n.securable)
	var above doubted
	switch {
	case proof == nil || errors.Is(proof, acl.ErrNotFound):
		return err
	case errors.Is(proof, acl.ErrDenied) && !errors.As(proof, &above):
		return doubted{err, proof}
	}
	return proof
}

// explainListing says which listing failed. A 404 stands for the parent's absence
// only if the parent is gone.
func (b *backend) explainListing(ctx context.Context, s *securable, parent node, err error) error {
	if parent == root {
		if errors.Is(err, acl.ErrDenied) && !b.admin {
			err = fmt.Errorf("%w; %s", err, s.adviceToList())
		}
		return fmt.Errorf("listing every %s: %w", s.kind, err)
	}
	if errors.Is(err, acl.ErrNotFound) {
		if _, _, absence := b.readDetail(ctx, parent); errors.Is(absence, acl.ErrNotFound) {
			return b.explain(ctx, parent, err)
		}
		err = errors.New(err.Error())
	}
	return fmt.Errorf("listing every %s in %s: %w", s.kind, parent, b.explain(ctx, parent, err))
}

// doubted is an absence that the caller's view cannot vouch for.
type doubted struct{ absence, proof error }

func (d doubted) Error() string {
	return fmt.Sprintf("%v; check the name, or it may be hidden: %v", d.absence, d.proof)
}

func (d doubted) Unwrap() error { return d.proof }
