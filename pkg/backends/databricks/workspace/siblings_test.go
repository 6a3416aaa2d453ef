package workspace

import (
	"fmt"
	"testing"

	"aclctl/pkg/acl"
	simulated "aclctl/pkg/backends/sim/databricks/workspace"
)

func TestSiblingsShareOneListing(t *testing.T) {
	r := newRig(t)
	var refs []simulated.Ref
	for i := range 50 {
		refs = append(refs, r.Add(simulated.Notebooks, fmt.Sprint("/Team/n", i), nil))
	}
	for i, ref := range refs {
		found, err := r.find(fmt.Sprint("notebook:/Team/n", i))
		r.ok(err)
		r.equal([]string{found[0].Name, found[0].ID}, []string{fmt.Sprint("/Team/n", i), ref.ID})
	}
	r.equal(r.server.Counts().Reads, singleLookups+2)

	_, err := r.find("notebook:/Team/absent")
	r.fails(err, acl.ErrNotFound, "")
	_, err = r.find("file:/Team/n49")
	r.fails(err, nil, "this path is a notebook")
}
