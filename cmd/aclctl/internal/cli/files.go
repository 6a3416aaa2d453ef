package cli

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// writeFile stores what fill writes. With os.O_EXCL, a failure leaves no file.
func (a *app) writeFile(name string, flag int, mode fs.FileMode, fill func(io.Writer) error) error {
	var content bytes.Buffer
	if err := fill(&content); err != nil {
		return err
	}
	file, err := create(a.path(name), flag, mode)
	if err != nil {
		return err
	}
	_, err = content.WriteTo(file)
	if err = errors.Join(err, file.Close()); err != nil && flag == os.O_EXCL {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return err
}

// create makes a file, and the folders above it.
func create(path string, flag int, mode fs.FileMode) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		// Not wrapped: a folder in the way must not read as "the file exists".
		return nil, errors.New(err.Error())
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, mode)
}
