package unity

import (
	"slices"
	"strings"

	"aclctl/pkg/backends/sim/databricks"
)

// A caller is the set of holder ids that a principal acts as.
type caller struct {
	id  string
	ids map[string]bool
	// admin means metastore admin, which a workspace admin need not be.
	admin bool
}

func (s *Service) callerFor(who databricks.Identity) caller {
	return caller{id: who.ID, ids: who.IDs, admin: who.IDs[s.metastore.ownerID]}
}

func (s *Service) callerNamed(name string) caller {
	who := s.host.Identity(name)
	if recipient := s.objects[keyOf(Recipient, name)]; recipient != nil && who.IDs == nil {
		who.IDs = map[string]bool{recipient.recipientID(): true}
	}
	return s.callerFor(who)
}

// reaches says whether a grant on source counts for o, which is source or below it.
func reaches(source, o *object, privilege string) bool {
	return source == o || source.Kind != Metastore || privilege == readMetadata
}

func (c caller) granted(o *object, privilege string) bool {
	for source := o; source != nil && reaches(source, o, privilege); source = source.parent {
		if len(source.grants) == 0 {
			continue
		}
		for id := range c.ids {
			held := source.grants[id]
			if slices.Contains(held, privilege) || covered(privilege) && slices.Contains(held, allPrivileges) {
				return true
			}
		}
	}
	return false
}

// has counts ownership of the object itself: owning a catalog gives no access
// to the data in other people's tables.
func (c caller) has(o *object, privilege string) bool {
	external := privilege == externalUseSchema || privilege == externalUseLocation
	return c.ids[o.ownerID] && !external || c.granted(o, privilege)
}

func usePrivilege(container *object) string { return "USE_" + strings.ToUpper(string(container.Kind)) }

// missingUse finds the outermost catalog or schema above o that c may not use.
func (c caller) missingUse(o *object) *object {
	var missing *object
	for above := o.parent; above != nil && above.Kind != Metastore; above = above.parent {
		if !c.has(above, usePrivilege(above)) {
			missing = above
		}
	}
	return missing
}

// rules says whether c owns the object or anything above it, up to the metastore.
func (c caller) rules(o *object) bool {
	return o != nil && (c.admin || c.ids[o.ownerID] || c.rules(o.parent))
}

func (c caller) manages(o *object) bool {
	return c.rules(o) || c.granted(o, manage) && c.missingUse(o) == nil
}

func (c caller) seesGrants(o *object) bool {
	if o.Kind == Share || o.Kind == Recipient {
		return c.manages(o) || c.granted(o.parent, usePrivilege(o))
	}
	return c.manages(o) || c.granted(o, readMetadata)
}

func (c caller) sees(o *object) bool {
	switch {
	case c.seesGrants(o):
		return true
	case o.Kind == Metastore:
		return false
	}
	holdsAny := func() bool {
		return slices.ContainsFunc(kinds[o.Kind].privileges, func(p string) bool { return c.granted(o, p) })
	}
	return c.granted(o, "BROWSE") || c.missingUse(o) == nil && holdsAny()
}

// refusal names the first thing that c lacks for a privilege on o.
func (c caller) refusal(o *object, privilege string) *databricks.Error {
	if above := c.missingUse(o); above != nil {
		o, privilege = above, usePrivilege(above)
	}
	return databricks.Denied("User does not have %s on %s '%s'.", spaced(privilege), kinds[o.Kind].title, o.Name)
}

func spaced(privilege string) string { return strings.ReplaceAll(privilege, "_", " ") }

// mayGrant holds the two privileges that the right to manage does not cover.
func (c caller) mayGrant(o *object, privilege string) bool {
	switch privilege {
	case externalUseSchema:
		if o.Kind == Schema {
			o = o.parent
		}
		return c.ids[o.ownerID]
	case externalUseLocation:
		return c.has(o, manage)
	}
	return true
}

func (c caller) checkTransfer(o *object, ownerID string) *databricks.Error {
	runsAsOwner := o.isView() || o.Kind == Function || o.Kind == Model
	switch {
	case !c.manages(o):
		return c.refusal(o, manage)
	case o.Pipeline:
		return databricks.Invalid("The owner of '%s' follows the run-as user of its pipeline.", o.Name)
	case c.admin:
		return nil
	case o.Kind == Share:
		return databricks.Denied("Only a metastore admin can change the owner of Share '%s'.", o.Name)
	case runsAsOwner && !c.ids[ownerID]:
		return databricks.Denied("User can transfer '%s' only to themselves or to a group that they belong to.", o.Name)
	}
	return nil
}
