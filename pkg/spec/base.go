package spec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/spec/gitbase"
)

// A base is the copy of a commit, beside the work tree that it is compared with.
type base struct {
	*repo
	now *repo
}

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

	temp, err := os.MkdirTemp("", "aclctl-base")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	b := base{&repo{Request: r, top: filepath.Join(realPath(temp), "tree")}, now}
	if err := b.checkout(ctx, revision, files); err != nil {
		return nil, fmt.Errorf("--base %s: %w", revision, err)
	}
	set, err := b.load(withSet)
	if err == nil && set.empty() {
		// Nothing was deleted, so the spec must declare something, as in any run.
		r.WithBase = false
		_, err = Load(r)
	}
	return set, err
}

func (re *repo) fromTop(path string) (string, error) {
	if !under(path, re.top) {
		path = realPath(path)
	}
	if !under(path, re.top) {
		return "", fmt.Errorf("cannot compare %s with a commit, since it lies outside the repository", re.shown(path))
	}
	return filepath.Rel(re.top, path)
}

// checkout copies the commit, and points the request at the copies of its paths.
func (b base) checkout(ctx context.Context, revision string, files []*file) error {
	var wanted []string
	var failure error
	copyOf := func(path string) string {
		relative, err := b.now.fromTop(path)
		wanted, failure = append(wanted, filepath.ToSlash(relative)), cmp.Or(failure, err)
		return filepath.Join(b.top, relative)
	}
	for _, f := range files {
		copyOf(f.real)
	}
	for _, e := range b.now.set() {
		copyOf(e.path)
	}
	b.Dir, b.home, b.Paths = copyOf(b.now.Dir), copyOf(b.now.home), nil
	b.root = b.home
	for _, e := range b.now.named() {
		b.Paths = append(b.Paths, copyOf(e.path))
	}
	if b.Config != "" {
		b.Config, b.root = copyOf(b.now.configPath), copyOf(b.now.root)
	}
	if failure != nil {
		return failure
	}
	commit, err := gitbase.Checkout(ctx, gitbase.Request{Repository: b.now.top, Revision: revision, Into: b.top, Files: wanted, Also: isYAML})
	if err != nil {
		return err
	}
	if b.revision = "@" + commit; !exists(b.Config) {
		b.Config = ""
	}
	return b.checkWhole(ctx)
}

// today gives the place in the work tree of a path in the copy.
func (b base) today(path string) string { return b.now.top + strings.TrimPrefix(path, b.top) }

func (b base) load(withSet bool) (*Set, error) {
	if !b.readConfig() {
		return nil, b.errors.Err()
	}
	if b.isOtherProject() {
		return &Set{}, nil
	}
	files := b.gather(withSet)
	if len(b.errors) > 0 {
		return nil, b.errors.Err()
	}
	set := b.parse(files)
	switch {
	case len(b.errors) == 0:
		return set, nil
	case b.Env != "" && b.variables.lacking != "" && slices.ContainsFunc(b.errors, func(f acl.Finding) bool { return f.Code == codeVariable }):
		// The environment is new, so that commit gave nothing in it.
		return &Set{}, nil
	}
	return nil, append(b.errors, acl.Findingf("unreadable", acl.Pos{},
		"the spec at the base has errors, so what was removed is unknown; pass another revision, or run once without --base")).Err()
}

// gather takes the set only if the current side does, or all that the rest of
// the set declares would count as removed.
func (b base) gather(withSet bool) []*file {
	b.checkPaths(withSet)
	var entries []entry
	if withSet {
		entries = b.set()
	}
	for _, e := range entries {
		if !under(e.path, b.top) {
			b.errors = append(b.errors, acl.Findingf("unreadable", e.pos, "this path lies outside the repository, so --base cannot read it"))
			return nil
		}
	}
	set, named := b.listRun(entries, false)
	b.errors = slices.Concat(b.errors, set.findings, named.findings)
	files := join(set.files, named.files)
	b.checkDropped(files)
	return files
}
