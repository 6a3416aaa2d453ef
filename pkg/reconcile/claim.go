package reconcile

import (
	"context"
	"errors"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// A claim is a declaration on its way to the objects that it names.
type claim struct {
	*acl.Declaration
	// atBase marks a declaration of the base revision, where absence is no error.
	atBase bool

	connection *connection
	objects    []acl.Object
	entries    []acl.Grant
	// unexpanded holds the grants that a failed look-up kept out of the plan.
	unexpanded []acl.Grant
	// absent is set if the service has nothing for it, and that is allowed.
	absent bool
	// unfit tallies the values that were skipped, for one notice each.
	unfit map[acl.Grant]*tally

	notices, errors acl.Findings
	// invalid is set if one of the errors is a mistake in the spec.
	invalid bool
}

type tally struct {
	first string
	count int
}

func (c *claim) notice(code string, pos acl.Pos, format string, args ...any) {
	c.notices = append(c.notices, acl.Findingf(code, pos, format, args...).About(c.Selector.String()))
}

// tolerate reports a failed look-up, as a notice where absence is allowed.
func (c *claim) tolerate(err error, pos acl.Pos, lost ...acl.Grant) {
	if errors.Is(err, acl.ErrNotFound) && (c.Optional || c.atBase) {
		c.notice("optional-missing", pos, "skipped, as it is optional: %v", err)
		return
	}
	c.errors = append(c.errors, entryFailure(err, pos, c.Selector.String()))
	c.unexpanded = append(c.unexpanded, lost...)
}

func (c *claim) find(ctx context.Context) {
	c.entries = plan.Loosen(c.Declaration)
	if err := c.connection.err; err != nil {
		c.errors = append(c.errors, failure(err, c.LoginPos, ""))
		c.absent, c.invalid, c.unexpanded = true, errors.Is(err, acl.ErrWrongHost), c.Grants
		return
	}
	selector := c.Selector
	selector.Fit = !c.List.Held() && slices.ContainsFunc(c.Grants, func(g acl.Grant) bool { return g.Loose })
	objects, err := c.connection.Find(ctx, selector)
	if err == nil && len(objects) == 1 && objects[0].Missing && (c.Optional || c.atBase) {
		err = acl.Classify(acl.ErrNotFound, errors.New("it does not exist"))
	}
	if err != nil {
		c.absent = true
		c.tolerate(err, c.Pos, c.Grants...)
		return
	}
	c.objects = objects
	if c.List.Held() {
		c.findSubjects(ctx)
	}
}

// findSubjects expands the wildcards among the subjects of a Held list.
func (c *claim) findSubjects(ctx context.Context) {
	patterns := c.entries
	c.entries = make([]acl.Grant, 0, len(patterns))
	for i, g := range patterns {
		kind, name := c.List.Target(g.Subject)
		wild := acl.HasWildcard(name)
		if !wild {
			g.Subject = acl.Unescape(g.Subject)
		}
		if name == "" || (!wild && !c.Grants[i].Loose) {
			c.entries = append(c.entries, g)
			continue
		}
		objects, err := c.connection.Find(ctx, acl.Selector{Kind: kind, Name: name, Fit: true})
		if err != nil {
			c.tolerate(err, g.Pos, g)
			continue
		}
		if len(objects) == 0 {
			c.notice("no-match", g.Pos, "%s matches nothing", g.Subject)
		}
		for _, o := range objects {
			if !c.fits(g, o) {
				continue
			}
			one := g
			if wild {
				subject, err := c.List.Subject(strings.TrimSuffix(g.Subject, name) + acl.Escape(o.Name))
				if err != nil {
					c.tolerate(err, g.Pos, g)
					continue
				}
				one.Subject = acl.Unescape(subject)
			}
			c.entries = append(c.entries, one)
		}
	}
}

// fits reports whether a grant stays in force on an object. One that is given
// by name stays, and is left for the service's check to refuse.
func (c *claim) fits(g acl.Grant, o acl.Object) bool {
	if !g.Loose || !slices.Contains(o.Unfit, g.Value) {
		return true
	}
	if c.unfit == nil {
		c.unfit = map[acl.Grant]*tally{}
	}
	if c.unfit[g] == nil {
		c.unfit[g] = &tally{first: o.Name}
	}
	c.unfit[g].first = min(c.unfit[g].first, o.Name)
	c.unfit[g].count++
	return false
}

// match gives the declaration as it applies to one of its objects.
func (c *claim) match(o acl.Object) plan.Match {
	entries := c.entries
	if len(o.Unfit) > 0 {
		entries = slices.DeleteFunc(slices.Clone(entries), func(g acl.Grant) bool { return !c.fits(g, o) })
	}
	return plan.Match{Declaration: c.Declaration, Entries: entries}
}

func (c *claim) noteUnfit() {
	for g, t := range c.unfit {
		if t.count == 1 {
			c.notice("not-applicable", g.Pos, "skipped %s on %s, where it does not apply", g.Value, t.first)
		} else {
			c.notice("not-applicable", g.Pos, "skipped %s on %s and %d more, where it does not apply", g.Value, t.first, t.count-1)
		}
	}
}

// narrow lets a wildcard reach the objects that the run creates, and applies
// its exceptions.
func (c *claim) narrow(missing []placed) {
	if c.absent || !c.Selector.Wild() {
		return
	}
	c.objects = slices.Clone(c.objects)
	for _, m := range missing {
		if m.service == c.connection.Service.Service && c.Selector.Matches(m.Object) {
			c.objects = append(c.objects, m.Object)
		}
	}
	if len(c.objects) == 0 {
		c.notice("no-match", c.Pos, "matches nothing")
	}
	kind := c.Selector.Kind
	exact := map[string]bool{}
	var wild []func(string) bool
	for _, except := range c.Except {
		if acl.HasWildcard(except.Name) {
			wild = append(wild, kind.Matcher(except.Name))
		} else {
			exact[kind.Key(acl.Unescape(except.Name))] = false
		}
	}
	c.objects = slices.DeleteFunc(c.objects, func(o acl.Object) bool {
		if _, ok := exact[kind.Key(o.Name)]; ok {
			exact[kind.Key(o.Name)] = true
			return true
		}
		return slices.ContainsFunc(wild, func(matches func(string) bool) bool { return matches(o.Name) })
	})
	for _, except := range c.Except {
		if met, ok := exact[kind.Key(acl.Unescape(except.Name))]; ok && !met && !c.atBase {
			c.invalid = true
			c.errors = append(c.errors, acl.Findingf("except-no-match", except.Pos,
				"except %q matches nothing, and a typo here would grant access; correct or remove it", except.Name).About(c.Selector.String()))
		}
	}
}
