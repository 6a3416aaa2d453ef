package plan

import (
	"slices"
	"time"

	"aclctl/pkg/acl"
)

// Validate finds the duplicates and conflicts between declarations that show
// without a service, and the entries that expire within a week.
func Validate(declarations []acl.Declaration, now time.Time) (errors, notices acl.Findings) {
	type key struct {
		backend, profile, space, name, id, typ, list string
	}
	groups := make(map[key][]Match, len(declarations))
	for i := range declarations {
		d := &declarations[i]
		s := d.Selector
		k := key{d.Login.Backend, d.Login.Profile, s.Kind.Space(), s.Kind.Key(s.Name), s.ID, s.Type, d.List.Key}
		// Two wildcards may be kept apart by their exceptions.
		if len(d.Except) == 0 {
			groups[k] = append(groups[k], Match{Declaration: d, Entries: Loosen(d)})
		}
		if !d.Aside {
			notices = append(notices, expiring(d, now)...)
		}
	}
	for _, matches := range groups {
		first := matches[0]
		if len(matches) == 1 && !first.List.Held() && first.List.Shape != acl.Ranked {
			continue
		}
		for _, f := range merge(first.List, matches, now).conflicts {
			errors = append(errors, f.About(first.Selector.String()))
		}
	}
	return errors.Sorted(), notices.Sorted()
}

// Loosen returns a declaration's grants, marked Loose where a wildcard gives them.
func Loosen(d *acl.Declaration) []acl.Grant {
	if !d.Selector.Wild() && !d.List.Held() {
		return d.Grants
	}
	grants := slices.Clone(d.Grants)
	for i, g := range grants {
		grants[i].Loose = g.Loose || d.Selector.Wild() || acl.HasWildcard(g.Subject)
	}
	return grants
}

func expiring(d *acl.Declaration, now time.Time) acl.Findings {
	var notices acl.Findings
	for _, g := range d.Grants {
		if !g.Expired(now) && g.Expired(now.AddDate(0, 0, 7)) {
			notices = append(notices, acl.Findingf("expiring", g.Pos, "the entry for %q expires after %s", g.Subject, g.Expires).About(d.Selector.String()))
		}
	}
	return notices
}
