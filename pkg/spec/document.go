package spec

import "aclctl/pkg/acl"

// Version is the format version of a spec and of aclctl.yaml.
const Version = 1

// A Document is one document of a spec that is to be written.
type Document struct {
	Backend, Profile, Host string
	// Comment stands above the document, and can have several lines.
	Comment   string
	Mode      acl.Mode
	Resources []Resource
}

// A Resource is one entry of a Document. Its names are folded patterns.
type Resource struct {
	Selector acl.Selector
	// NameComment stands beside the name, and Comment above the resource.
	NameComment, Comment string
	Except               []string
	Optional             bool
	Mode                 acl.Mode
	KeepCaller           bool
	Owner                string
	// OwnerComment stands beside the owner.
	OwnerComment string
	Lists        []Entries
}

// Entries are the content of one list of a Resource.
type Entries struct {
	List *acl.List
	// State has folded subjects and values. An empty Value says that the
	// subject holds nothing. The subjects of a Held list are patterns.
	State acl.State
	// Labels are comments for subjects that people cannot read.
	Labels map[string]string
	// Expires holds the last day of the members that have one.
	Expires map[string]string
}
