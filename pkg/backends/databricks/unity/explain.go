package unity

import (
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

func accessRules() acl.Access {
	values := map[string][]string{}
	for _, s := range securables {
		values[s.kind] = s.describe().Lists[0].Values
	}
	return acl.Access{
		Everyone:  everyone,
		Outsiders: map[string]string{share.kind: "recipient"},
		Blind: []string{
			"what tag-driven policies, row filters and column masks add or hide",
			"access through a view, a share or the storage underneath",
		},
		Covers: coversPrivilege,
		Above:  objectsAbove,
		Passes: func(held string, above, o acl.Object) (string, acl.Route) {
			// A privilege that is newer than aclctl may well apply.
			applies := slices.Contains(values[o.Kind], held) || !slices.Contains(values[above.Kind], held)
			switch {
			case held == acl.Owner && above.Kind == metastore.kind:
				return manage, acl.ByAdmin
			case held == acl.Owner:
				// Owning a catalog opens no data in other people's tables.
				return manage, acl.ByOwnership
			case !applies, above.Kind == metastore.kind && held != readMetadata:
				return "", ""
			}
			return held, acl.ByInheritance
		},
		Use: map[string]string{catalog.kind: useCatalog, schema.kind: useSchema},
		Exempt: func(held, wanted string) bool {
			return wanted == readMetadata || (held == acl.Owner && wanted == manage)
		},
	}
}

func coversPrivilege(held, wanted string) bool {
	switch held {
	case acl.Owner:
		return !guarded(wanted)
	case allPrivileges:
		return !guarded(wanted) && wanted != manage && wanted != readMetadata
	}
	return held == "MODIFY" && slices.Contains([]string{"INSERT", "UPDATE", "DELETE"}, wanted)
}

func objectsAbove(o acl.Object) []acl.Object {
	n, err := locate(o.Kind, o.Name)
	if err != nil || n == root {
		return nil
	}
	above := []acl.Object{root.object()}
	for _, parent := range n.lineage() {
		above = append(above, parent.object())
	}
	return above[:len(above)-1]
}

func (b *backend) Explainer() acl.Explainer { return newDirectory(b.client) }

func newDirectory(client *login.Client) *login.Directory {
	return &login.Directory{
		Client: client, Everyone: everyone, AccountLevel: true,
		Spell: func(p login.Principal) string { return foldLive(login.Parse(p.String()).Name) },
	}
}
