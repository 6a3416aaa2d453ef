package guard

import (
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// specBounds refuses what one declaration names outside its boundaries. A
// wildcard must stay inside whatever it may come to match.
func specBounds(d *acl.Declaration) acl.Findings {
	var refusals acl.Findings
	for _, b := range d.Bounds {
		if profile := d.Login.Profile; profile != "" && !slices.Contains(b.Profiles, profile) {
			refusals = append(refusals, acl.Findingf("boundary", d.LoginPos,
				"the boundary of %s (%s) does not allow the profile %q; it would have to list profile:%s", b.Path, b.Pos, profile, profile))
		}
		check := func(p place, pos acl.Pos) {
			if r := p.within(b.Objects); r != inside && r != unknown {
				refusals = append(refusals, crosses(b, p.String(), pos))
			}
		}
		check(declared(d.Selector), d.Pos)
		if d.List.Held() {
			for _, g := range d.Grants {
				check(heldIn(d.List, g.Subject), g.Pos)
			}
		}
	}
	return refusals
}

// liveBounds settles what specBounds left to the service.
func liveBounds(it *plan.Item) acl.Findings {
	var refusals acl.Findings
	for _, m := range it.Matches {
		for _, b := range m.Bounds {
			if resolved(it.Of, it.Object).within(b.Objects) != inside {
				refusals = append(refusals, crosses(b, it.Label(), m.Pos))
			}
		}
	}
	return refusals
}

func crosses(b *acl.Boundary, object string, pos acl.Pos) acl.Finding {
	allowed := make([]string, len(b.Objects))
	for i, s := range b.Objects {
		allowed[i] = s.String()
	}
	if len(allowed) == 0 {
		allowed = []string{"nothing"}
	}
	return acl.Findingf("boundary", pos, "outside the boundary of %s (%s), which allows %s; move the entry, or have the boundary widened",
		b.Path, b.Pos, strings.Join(slices.CompactFunc(allowed, strings.EqualFold), ", ")).About(object)
}
