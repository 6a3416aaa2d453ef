package workspace

import (
	"path"
	"slices"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

const allUsers = "users"

func accessRules() acl.Access {
	return acl.Access{
		Everyone: allUsers, Admins: admins,
		Blind:   []string{"entitlements, and what a job, a query or a dashboard does with its owner's rights"},
		Covers:  func(held, _ string) bool { return held == acl.Owner || held == isOwner },
		Above:   objectsAbove,
		Passes:  func(held string, _, _ acl.Object) (string, acl.Route) { return held, acl.ByInheritance },
		Sources: sourceSpellings,
	}
}

// objectsAbove knows the folders of an object only if it is named by its path.
func objectsAbove(o acl.Object) []acl.Object {
	t := typeNamed[o.Kind]
	if t.hasRoot && o.ID != rootID {
		return []acl.Object{t.root()}
	}
	var above []acl.Object
	for name := o.Name; t.byPath && path.IsAbs(name) && name != "/"; {
		name = path.Dir(name)
		above = append(above, acl.Object{Ref: acl.Ref{Backend: backendName, Kind: kindDirectory, Name: name}})
	}
	slices.Reverse(above)
	return above
}

func sourceSpellings(o acl.Object) []string {
	if isFolder(o.Kind) {
		return []string{source{kindDirectory, o.ID}.String(), source{kindGitFolder, o.ID}.String()}
	}
	return []string{source{o.Kind, o.ID}.String()}
}

// Explainer has a directory of its own, so that no hurried look-up's failure stands.
func (b *backend) Explainer() acl.Explainer { return newDirectory(b.client) }

func newDirectory(client *login.Client) *login.Directory {
	return &login.Directory{Client: client, Everyone: allUsers, Spell: login.Principal.String}
}
