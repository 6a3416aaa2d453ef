package render

import (
	"fmt"
	"strings"
	"testing"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

func TestNeitherDriftNorAdditionsCrowdTheOtherOut(t *testing.T) {
	service := &plan.Service{Driver: &acl.Driver{Name: "test"}}
	item := func(n int, op acl.Op, origin plan.Origin) *plan.Item {
		it := &plan.Item{Service: service, Of: &acl.Kind{}, Spec: &acl.List{}}
		for i := range n {
			entry := acl.Entry{Subject: fmt.Sprintf("%s-%05d", origin, i), Value: "SELECT"}
			it.Changes = append(it.Changes, plan.Change{Edit: acl.Edit{Op: op, Entry: entry}, Origin: origin})
		}
		return it
	}
	for _, sizes := range [][2]int{{1, 5000}, {5000, 1}} {
		p := &plan.Plan{Items: []*plan.Item{item(sizes[0], acl.Add, plan.FromEdit), item(sizes[1], acl.Remove, plan.FromDrift)}}
		var comment strings.Builder
		if err := PlanMarkdown(&comment, p, nil, Style{}); err != nil {
			t.Fatal(err)
		}
		edit, drift := strings.Index(comment.String(), "+ edit-00000"), strings.Index(comment.String(), "- drift-00000")
		if edit < 0 || drift < edit || comment.Len() > 65536 {
			t.Errorf("%v: the edit is at %d and the drift at %d, of %d bytes", sizes, edit, drift, comment.Len())
		}
	}
}
