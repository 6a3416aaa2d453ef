package importer

import (
	"cmp"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/spec"
)

// resource merges the claims, and reports whether any of them is left.
func (o *object) resource() (spec.Resource, bool) {
	o.refuseNamesakes()
	heard := o.heard()
	if len(heard) == 0 {
		return spec.Resource{}, false
	}
	r := spec.Resource{Selector: heard[0].selector, Owner: mergeOwners(heard)}
	if r.Selector.ID != "" {
		r.NameComment = heard[0].from.name
	}
	for _, list := range r.Selector.Kind.Lists {
		claims := slices.DeleteFunc(slices.Clone(heard), func(c *claim) bool { return c.list.Key != list.Key })
		if len(claims) > 0 {
			r.Lists = append(r.Lists, spec.Entries{List: list, State: mergeEntries(list, claims)})
		}
	}
	if len(o.heard()) == 0 {
		return spec.Resource{}, false
	}
	r.Mode = o.weakestMode(r.Selector)
	r.KeepCaller = r.Mode == acl.Authoritative && slices.ContainsFunc(heard, func(c *claim) bool { return c.keepsCaller })
	return r, true
}

func (o *object) heard() []*claim {
	return slices.DeleteFunc(slices.Clone(o.claims), (*claim).silent)
}

// agreed gives the one value that the claims state, unless they state several.
func agreed(claims []*claim, of func(*claim) string) (value string, ok bool) {
	for _, c := range claims {
		if value = cmp.Or(value, of(c)); of(c) != "" && of(c) != value {
			return "", false
		}
	}
	return value, true
}

// refuseNamesakes keeps apart objects that only their ids tell from each other.
func (o *object) refuseNamesakes() {
	if _, ok := agreed(o.claims, func(c *claim) string { return c.id }); ok {
		return
	}
	for _, c := range o.claims {
		c.drop("%s stands for more than one object in this state; run `terraform apply -refresh-only`, or give each provider its own --profile", c.selector)
	}
}

// weakestMode counts silent claims too: what they give must not be revoked.
func (o *object) weakestMode(selector acl.Selector) acl.Mode {
	strength := func(c *claim) int {
		if c.from.withheld {
			return 0
		}
		return slices.Index(acl.Modes, c.mode)
	}
	claims := slices.DeleteFunc(slices.Clone(o.claims), func(c *claim) bool { return c.modeless })
	if len(claims) == 0 {
		return acl.Additive
	}
	weakest := slices.MinFunc(claims, func(a, b *claim) int { return strength(a) - strength(b) })
	mode := acl.Modes[strength(weakest)]
	for _, c := range claims {
		switch {
		case c.silent():
		case c.mode != mode:
			c.from.note(Differs, "%s is %s, not %s, because %s names it too and the weaker mode wins", selector, mode, c.mode, weakest.from.name)
		case c.weakened:
			c.from.note(Differs, "%s is %s, so that what was not imported is not revoked", selector, mode)
		}
	}
	return mode
}

func mergeOwners(claims []*claim) string {
	if owner, ok := agreed(claims, func(c *claim) string { return c.owner }); ok {
		return owner
	}
	for _, c := range claims {
		if c.owner != "" {
			c.lose("the owner %s, because another resource gives %s another owner", c.owner, c.selector)
		}
	}
	return ""
}

func mergeEntries(list *acl.List, claims []*claim) acl.State {
	if list.Shape == acl.Ordered {
		return mergeRules(claims)
	}
	var all acl.State
	for _, c := range claims {
		all = append(all, c.entries...)
	}
	if all = all.Sorted(); list.Shape == acl.Ranked {
		return highestLevels(list, all, claims)
	}
	return all
}

// highestLevels leaves each subject the one level that includes its others.
func highestLevels(list *acl.List, all acl.State, claims []*claim) acl.State {
	var highest acl.State
	for len(all) > 0 {
		levels := all.Of(all[0].Subject)
		all = all[len(levels):]
		top := slices.IndexFunc(levels, func(e acl.Entry) bool {
			return !slices.ContainsFunc(levels, func(other acl.Entry) bool { return !list.Includes(e.Value, other.Value) })
		})
		if top >= 0 {
			highest = append(highest, levels[top])
			continue
		}
		for _, c := range claims {
			for _, e := range c.entries {
				if e.Subject == levels[0].Subject {
					c.lose("%s for %s, which is also given another level, and neither includes the other", e.Value, e.Subject)
				}
			}
		}
	}
	return highest
}

// mergeRules joins rule lists. A state has no order between its resources, so
// lists can be joined only where their order decides no call.
func mergeRules(claims []*claim) acl.State {
	claims = slices.DeleteFunc(claims, func(c *claim) bool { return c.modeless })
	var all acl.State
	for _, c := range claims {
		if contradict(all, c.entries) {
			for _, each := range claims {
				each.drop("several resources give %s rules whose order matters, and the state does not record it; use `aclctl export`", each.selector)
			}
			return nil
		}
		for _, rule := range c.entries {
			if !hasRule(all, rule.Subject) {
				all = append(all, rule)
			}
		}
	}
	return all
}

// contradict reports whether one list may allow a call that the other denies.
func contradict(a, b acl.State) bool {
	return slices.ContainsFunc(a, func(x acl.Entry) bool {
		return slices.ContainsFunc(b, func(y acl.Entry) bool {
			return x.Value != y.Value && acl.Overlap(strings.ToLower(x.Subject), strings.ToLower(y.Subject))
		})
	})
}

func hasRule(rules acl.State, text string) bool {
	return slices.ContainsFunc(rules, func(e acl.Entry) bool { return strings.EqualFold(e.Subject, text) })
}
