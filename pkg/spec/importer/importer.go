// Package importer turns the files of other tools into spec documents, offline.
//
// A spec that it makes takes away nothing that the other tool would have left
// alone. Where no mode matches, it picks a weaker one and says so.
package importer

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"aclctl/pkg/acl"
	"aclctl/pkg/spec"
)

// The backends that other tools' files speak of.
const (
	unityCatalog = "databricks-uc"
	workspace    = "databricks-workspace"
	cloudStack   = "cloudstack"
	snowflake    = "snowflake"
)

// The codes of a Result's notices.
const (
	// NotImported marks what the file says and the spec does not.
	NotImported = "not-imported"
	// Differs marks what the spec says with another reach, or in a weaker mode.
	Differs = "import-differs"
)

// A File is another tool's file, as it was saved.
type File struct {
	Name    string
	Content []byte
}

// A Result is a spec, and all that sets it apart from the file.
type Result struct {
	Documents []spec.Document
	Notices   acl.Findings
	// Whole lists the Terraform resources of which every instance is in the
	// spec in full, by their address in the configuration.
	Whole []string
}

func (f File) text() ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), f.Content)
	if err != nil {
		return nil, f.errorf(0, "cannot read the text (%v); save the file as UTF-8", err)
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, f.errorf(number, "this is not UTF-8 text; save the file as UTF-8")
		}
	}
	return text, nil
}

func (f File) errorf(line int, format string, args ...any) error {
	return acl.Findings{acl.Findingf("import", acl.Pos{File: f.Name, Line: line}, format, args...)}
}
