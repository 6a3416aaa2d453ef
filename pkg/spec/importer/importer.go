// Package importer turns the files of other tools into spec documents, offline.
//
// A spec that it makes takes away nothing that the other tool would have left
// alone. Where no mode matches, it picks a weaker one and says so.
package importer

import (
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

func (f File) errorf(line int, format string, args ...any) error {
	return acl.Findings{acl.Findingf("import", acl.Pos{File: f.Name, Line: line}, format, args...)}
}
