package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/record"
)

const receiptDir = ".aclctl/receipts/"

// A receiptFile is a receipt, and where it is kept.
type receiptFile struct {
	*record.Receipt
	file *os.File
	name string
}

// beginReceipt returns once the plan is safely on disk.
func (a *app) beginReceipt(p *plan.Plan, name string) (*receiptFile, error) {
	file, name, err := a.createReceipt(name)
	r := &receiptFile{file: file, name: name}
	if err == nil {
		if r.Receipt, err = record.NewReceipt(file, p, a.Now()); err != nil {
			file.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write the receipt, so nothing was changed: %w; name another place with --receipt", err)
	}
	// This makes the file's name outlast a power cut, where folders can be flushed.
	if dir, err := os.Open(filepath.Dir(file.Name())); err == nil {
		_ = errors.Join(dir.Sync(), dir.Close())
	}
	return r, nil
}

// createReceipt opens a new file, and never destroys an earlier receipt.
func (a *app) createReceipt(name string) (*os.File, string, error) {
	if name == "" {
		return a.createNumbered(receiptDir+a.Now().UTC().Format("20060102T150405Z"), ".jsonl")
	}
	path := a.path(name)
	if old, err := os.Stat(path); err == nil && old.Mode().IsRegular() && old.Size() > 0 {
		place, aside, err := a.createNumbered(name, ".old")
		if err != nil {
			return nil, "", err
		}
		if err := errors.Join(place.Close(), os.Rename(path, a.path(aside))); err != nil {
			return nil, "", err
		}
		a.say("The earlier %s is now %s.", name, aside)
	}
	file, err := create(path, os.O_TRUNC, 0o600)
	return file, name, err
}

// createNumbered creates stem+suffix, with a number between them if that exists.
func (a *app) createNumbered(stem, suffix string) (*os.File, string, error) {
	for n, name := 2, stem+suffix; ; n, name = n+1, fmt.Sprintf("%s_%d%s", stem, n, suffix) {
		if file, err := create(a.path(name), os.O_EXCL, 0o600); !errors.Is(err, fs.ErrExist) {
			return file, name, err
		}
	}
}
