package acl

// DefaultMaxRevokes is the most revokes that one run may make, unless told otherwise.
const DefaultMaxRevokes = 50

// Rules are what aclctl.yaml lays down, and no spec file can loosen.
type Rules struct {
	MaxRevokes int
	// Protected lists the principals that must lose nothing. They are as typed,
	// because each backend folds them in its own way.
	Protected  []string
	Boundaries []*Boundary
	Policies   []Policy
}

// A Boundary limits what the specs under one path may name.
type Boundary struct {
	Pos Pos
	// Path is the file or folder, as aclctl.yaml spells it.
	Path string
	// Objects may be named, with what lies beneath them.
	Objects []Selector
	// Profiles are the named profiles that may be used.
	Profiles []string
}

// A Policy forbids the grants that match all of its lists. An empty list
// matches everything.
type Policy struct {
	Pos  Pos
	Name string
	// Principals are patterns, as typed.
	Principals []string
	// Objects include what lies beneath them.
	Objects []Selector
	// Privileges are as typed, without `raw:` and with bundles expanded. Compare
	// them through List.Value.
	Privileges []string
	// Unless lists UnlessExpires, UnlessReason or both. A grant that has all
	// that is listed is let through.
	Unless []string
}

// The values of Policy.Unless.
const (
	UnlessExpires = "expires"
	UnlessReason  = "reason"
)
