package acl

// An Op is what an Edit does.
type Op string

// The operations. The values appear in JSON output and in stored files.
const (
	Add    Op = "add"
	Remove Op = "remove"
	// Change replaces a level or a verdict. From is the old one.
	Change Op = "change"
	// Describe replaces a rule's description. From is the old one.
	Describe Op = "describe"
	// Move gives a rule another place.
	Move Op = "move"
	// Transfer makes Subject the owner. From is the old owner.
	Transfer Op = "transfer"
	// Create makes a missing object.
	Create Op = "create"
)

// An Edit is one difference between two states.
type Edit struct {
	Op Op `json:"op"`
	Entry
	From string `json:"from,omitempty"`
}

// A Step is one call of Backend.Write.
//
// On a Set or Ranked list, the edits may be written in any order and in any
// number of requests. An Ordered list gets one request's worth at a time: an
// Add appends, a Change flips in place, a Remove deletes, a Move reorders the
// whole list to After, and a Describe replaces the whole list with After in
// one transaction.
type Step struct {
	Edits []Edit
	// After is the Direct state that the step should leave.
	After State
	// Owner is the owner that it should leave.
	Owner string
}
