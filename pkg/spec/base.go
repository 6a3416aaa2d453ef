package spec

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/spec/gitbase"
)

// LoadBase reads the same spec at the merge base of a revision and HEAD, with
// that commit's aclctl.yaml. What did not exist there declares nothing.
func LoadBase(ctx context.Context, r Request, revision string) (*Set, error) {
	now := newRepo(r)
	switch {
	case slices.Contains(r.Paths, stdin):
		return nil, errors.New("--base cannot compare standard input with a commit; name the file")
	case now.top == "":
		return nil, errors.New("--base needs a git repository, and this folder is in none; run aclctl in a clone")
	case !now.readConfig():
		return nil, now.errors
	}
	files, withSet := now.gather()
	var wanted []string
	for _, f := range files {
		path, err := now.fromTop(f.real)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, filepath.ToSlash(path))
	}

	temp, err := os.MkdirTemp("", "aclctl-base")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	base := &repo{Request: r, top: filepath.Join(realPath(temp), "tree")}
	commit, err := gitbase.Checkout(ctx, gitbase.Request{Repository: now.top, Revision: revision, Into: base.top, Files: wanted, Also: isYAML})
	if err != nil {
		return nil, fmt.Errorf("--base %s: %w", revision, err)
	}
	base.revision = "@" + commit
	if err := base.mirror(now); err != nil {
		return nil, err
	}
	if !base.readConfig() {
		return nil, base.errors.Err()
	}
	set := base.parse(base.gatherBase(withSet))
	return set, base.errors.Err()
}

func (re *repo) fromTop(path string) (string, error) {
	if !under(path, re.top) {
		path = realPath(path)
	}
	if !under(path, re.top) {
		return "", fmt.Errorf("--base cannot compare %s with a commit, since it lies outside the repository", re.shown(path))
	}
	return filepath.Rel(re.top, path)
}

// mirror points a base's request at its own copies of the current paths.
func (re *repo) mirror(now *repo) error {
	var failure error
	copyOf := func(path string) string {
		relative, err := now.fromTop(path)
		failure = errors.Join(failure, err)
		return filepath.Join(re.top, relative)
	}
	re.Dir, re.Paths = copyOf(now.Dir), nil
	re.root = re.Dir
	for _, e := range now.named() {
		re.Paths = append(re.Paths, copyOf(e.path))
	}
	if re.Config != "" {
		re.Config, re.root = copyOf(now.configPath), copyOf(now.root)
		if _, err := os.Lstat(re.Config); err != nil {
			re.Config = ""
		}
	}
	return failure
}

// gatherBase takes the set only if the current side does, or all that the rest
// of the set declares would count as removed.
func (re *repo) gatherBase(withSet bool) []*file {
	var entries []entry
	if withSet {
		entries = re.set()
	}
	for _, e := range entries {
		if !under(e.path, re.top) {
			re.errors = append(re.errors, acl.Findingf("unreadable", e.pos, "this path lies outside the repository, so --base cannot read it"))
			return nil
		}
	}
	set, named := re.list(entries, false), re.list(re.named(), false)
	if len(re.Paths) == 0 {
		named.files = set.files
	}
	re.errors = slices.Concat(re.errors, set.findings, named.findings)
	return join(set.files, named.files)
}
