// Package gitbase copies the files of a spec out of a git commit.
package gitbase

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Request says what to copy, and where.
type Request struct {
	// Repository is the root of the work tree, which is left as it is.
	Repository, Revision string
	// Into is the folder to make. Its parent takes a temporary index.
	Into string
	// Files are copied if the commit has them, as are all links and whatever
	// Also accepts. Paths are from the root, with slashes.
	Files []string
	Also  func(path string) bool
}

// Checkout copies from the merge base of the revision and HEAD, and returns
// that commit's short name.
func Checkout(ctx context.Context, r Request) (string, error) {
	commit, err := r.mergeBase(ctx)
	if err != nil {
		return "", err
	}
	tree, err := r.git(ctx, "", "ls-tree", "-r", "-z", commit)
	if err != nil {
		return "", err
	}
	wanted := map[string]bool{}
	for _, path := range r.Files {
		wanted[path] = true
	}
	const link, submodule = "120000", "160000"
	var index strings.Builder
	for row := range strings.SplitSeq(tree, "\x00") {
		_, path, ok := strings.Cut(row, "\t")
		switch {
		case !ok:
		case strings.HasPrefix(row, submodule):
			if slices.ContainsFunc(r.Files, func(file string) bool { return strings.HasPrefix(file, path+"/") }) {
				return "", fmt.Errorf("specs lie in the submodule %s, whose history is its own; run aclctl there", path)
			}
		case strings.HasPrefix(row, link) || wanted[path] || r.Also(path):
			index.WriteString(row + "\x00")
		}
	}
	if err := os.Mkdir(r.Into, 0o700); err != nil {
		return "", err
	}
	if _, err := r.git(ctx, index.String(), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	_, err = r.git(ctx, "", "checkout-index", "--all", "--prefix="+filepath.ToSlash(r.Into)+"/")
	return commit[:7], err
}

func (r Request) mergeBase(ctx context.Context) (string, error) {
	shallow, err := r.git(ctx, "", "rev-parse", "--is-shallow-repository")
	if err != nil {
		return "", err
	}
	mend := "check the name, or fetch it"
	if shallow == "true" {
		mend = "this is a shallow clone, so run `git fetch --unshallow`, or check out with fetch-depth: 0"
	}
	commit, err := r.git(ctx, "", "rev-parse", "--verify", "--quiet", "--end-of-options", r.Revision+"^{commit}")
	if err != nil {
		return "", errors.New("the repository has no such revision; " + mend)
	}
	if commit, err = r.git(ctx, "", "merge-base", commit, "HEAD"); err != nil {
		return "", errors.New("the revision shares no commit with HEAD; " + mend)
	}
	return commit, nil
}

// Skipped lists the files that a sparse checkout leaves out of the work tree.
func Skipped(ctx context.Context, repository string) (paths []string, err error) {
	index, err := Request{Repository: repository}.git(ctx, "", "ls-files", "-t", "-z")
	for row := range strings.SplitSeq(index, "\x00") {
		if path, ok := strings.CutPrefix(row, "S "); ok {
			paths = append(paths, path)
		}
	}
	return paths, err
}

func (r Request) git(ctx context.Context, input string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", r.Repository, "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"}, args...)...)
	if r.Into != "" {
		cmd.Env = append(os.Environ(), "GIT_INDEX_FILE="+r.Into+".index")
	}
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}
