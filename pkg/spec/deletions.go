package spec

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/spec/gitbase"
)

// All that a base has and the work tree lacks is revoked. These checks tell a
// deletion from what only looks like one.

// checkWhole refuses a sparse checkout, in which other specs look deleted.
func (b base) checkWhole(ctx context.Context) error {
	skipped, err := gitbase.Skipped(ctx, b.now.top)
	specs := slices.Concat(b.now.set(), b.now.named())
	for _, name := range skipped {
		if path := filepath.Join(b.now.top, name); isYAML(name) && !exists(path) && among(path, specs) {
			return fmt.Errorf("this sparse checkout lacks %s, which would count as deleted; check out the whole spec set", b.now.shown(path))
		}
	}
	return err
}

// isOtherProject reports whether the run's own set is new, and the search for
// one at the base ended at another that is still there.
func (b base) isOtherProject() bool {
	theirs, ours := cmp.Or(b.configPath, b.defaultSet()), cmp.Or(b.now.configPath, b.now.defaultSet())
	if theirs == "" || ours == "" {
		return false
	}
	theirs = b.today(theirs)
	beside := b.now.Config != "" && b.Config == "" && b.configPath != ""
	return exists(theirs) && (beside || !under(filepath.Dir(theirs), filepath.Dir(ours)))
}

// checkPaths refuses a mistyped path, and one that is compared without its set.
func (b base) checkPaths(withSet bool) {
	entries := b.now.named()
	if withSet {
		entries = append(entries, b.now.set()...)
	}
	for _, e := range entries {
		relative, _ := b.now.fromTop(e.path)
		switch then := filepath.Join(b.top, relative); {
		case !exists(e.path) && !exists(then):
			b.errors = append(b.errors, acl.Findingf("unreadable", e.pos, "the spec %s exists neither here nor at the base; correct the path", b.now.shown(e.path)))
		case !withSet && exists(then) && among(then, b.set()):
			b.errors = append(b.errors, acl.Findingf("unreadable", acl.Pos{File: b.now.shown(e.path)},
				"this has left the spec set since the base, so it cannot be compared alone; run on the whole set"))
		}
	}
}

// checkDropped refuses a file that fell out of the set though nobody said so,
// as all of acl/ does when an acl.yaml is saved beside it.
func (b base) checkDropped(files []*file) {
	if len(b.now.specs) > 0 {
		return
	}
	kept := slices.Concat(b.now.set(), b.now.named())
	for _, f := range files {
		if path := b.today(f.paths[0]); exists(path) && !among(path, kept) {
			b.errors = append(b.errors, acl.Findingf("unreadable", acl.Pos{File: b.now.shown(path)},
				"this file is no longer in the spec set, so all that it gives would be revoked; list it under `specs:` in aclctl.yaml, or delete it"))
			return
		}
	}
}
