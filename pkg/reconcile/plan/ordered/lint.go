package ordered

import (
	"fmt"
	"slices"

	"aclctl/pkg/acl"
)

// A Remark is a likely mistake in a list. Rule is empty if it is about the whole list.
type Remark struct{ Code, Rule, Message string }

// mostTypos is how many unknown names in one list are more likely to be typing
// mistakes than calls that are hidden from the caller.
const mostTypos = 25

// Lint finds rules that can never match, names that match none of calls (unless
// those are unknown), and a list that leaves calls to the default.
func Lint(target acl.State, calls []string) []Remark {
	x, names := indexOf(target), lowered(calls)
	known := setOf(names)
	var remarks, unknown []Remark
	for i, e := range target {
		k := x.keys[i]
		if above := x.first(k); above < i {
			remarks = append(remarks, Remark{"shadowed-rule", e.Subject,
				fmt.Sprintf("rule %s can never match, because %s above covers it; move it up or remove it", words(e), words(target[above]))})
		}
		matches := known[k] || (wild(k) && slices.ContainsFunc(names, func(name string) bool { return covers(k, name) }))
		if len(calls) > 0 && !matches {
			unknown = append(unknown, Remark{"unknown-api", e.Subject,
				fmt.Sprintf("rule %s matches no API that the service lists for the caller; check its spelling", words(e))})
		}
	}
	if len(unknown) > mostTypos {
		unknown = []Remark{{"unknown-api", "", fmt.Sprintf("%d rules, from %q on, match no API that the service lists for the caller; it lists only what the caller may call, so plan as a root admin to find misspelt ones",
			len(unknown), unknown[0].Rule)}}
	}
	remarks = append(remarks, unknown...)
	if x.first("*") == len(target) {
		remarks = append(remarks, Remark{"open-list", "",
			`no rule "*" closes the list, so calls that match no rule are left to the role type's default, which allows some; end it with deny: "*"`})
	}
	return remarks
}
