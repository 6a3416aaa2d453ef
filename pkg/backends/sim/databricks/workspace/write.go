package workspace

import (
	"cmp"
	"maps"
	"net/http"
	"strings"

	"aclctl/pkg/backends/sim/databricks"
)

type accessControl struct {
	User             string `json:"user_name"`
	Group            string `json:"group_name"`
	ServicePrincipal string `json:"service_principal_name"`
	Level            string `json:"permission_level"`
}

// writePermissions serves PUT and PATCH. A refused write changes nothing.
func (w *Workspace) writePermissions(r request) (fields, *databricks.Error) {
	o, err := w.managed(r)
	if err != nil {
		return nil, err
	}
	if o.path == "/Shared" {
		return nil, databricks.Errorf(http.StatusInternalServerError, "INTERNAL_ERROR", "Cannot modify permissions of directory %s", o.ID)
	}
	next, err := w.requested(r, o)
	if err != nil {
		return nil, err
	}
	if r.Method == http.MethodPatch {
		next = w.patched(o, next)
	}
	if err := cmp.Or(w.settleOwner(r, o, next), w.checkFixed(o, next)); err != nil {
		return nil, err
	}
	if creator, ok := w.host.Lookup(o.Creator); ok && o.Type == Clusters && w.quirks.KeepClusterCreator {
		next[creator.ID] = canManage
	}
	if !w.quirks.DropWrites {
		w.store(o, next)
	}
	return w.permissions(o, next), nil
}

func (w *Workspace) requested(r request, o *object) (entries, *databricks.Error) {
	var body struct {
		List []accessControl `json:"access_control_list"`
	}
	if err := databricks.Decode(r.Request, &body); err != nil {
		return nil, err
	}
	asked := entries{}
	for _, entry := range body.List {
		p, label, err := w.principalOf(entry)
		if err != nil {
			return nil, err
		}
		if err := checkLevel(o, p, entry.Level); err != nil {
			return nil, err
		}
		if asked[p.ID] != "" && w.quirks.RefuseDuplicates {
			return nil, databricks.Invalid("Permissions being set for %s are ambiguous", label)
		}
		asked[p.ID] = entry.Level
	}
	return asked, nil
}

// principalOf also gives the principal as error messages spell it.
func (w *Workspace) principalOf(entry accessControl) (databricks.Principal, string, *databricks.Error) {
	name := entry.User + entry.Group + entry.ServicePrincipal
	p, found := w.host.Lookup(name)
	var label string
	switch name {
	case "":
		return p, "", databricks.Invalid("Principal name not defined")
	case entry.User: // an application id passes for a user name
		label, found = "UserName", found && p.Kind != databricks.Group
	case entry.Group:
		label, found = "GroupName", found && p.Kind == databricks.Group && name != databricks.AccountUsers
	case entry.ServicePrincipal:
		label, found = "ServicePrincipalName", found && p.Kind == databricks.ServicePrincipal
	default:
		return p, "", databricks.Invalid("Only one of user_name, group_name and service_principal_name can be set")
	}
	label += "(" + name + ")"
	if !found {
		return p, "", notFound("Principal: %s does not exist", label)
	}
	return p, label, nil
}

func checkLevel(o *object, p databricks.Principal, level string) *databricks.Error {
	switch {
	case level != "" && o.direct[p.ID] == level:
		return nil // the service takes back what it gave, even a level newer than this table
	case o.rules.rank(level) < 0:
		return databricks.Invalid("Permission level '%s' is not supported for %s", level, o.rules.replyType)
	case level == isOwner && p.Kind == databricks.Group:
		return databricks.Invalid("Groups cannot be owners")
	case level == canManage && o.ref() == Tokens && p.Name != databricks.Admins:
		return databricks.Invalid("Only the admins group can have CAN_MANAGE on tokens")
	case level == "CAN_EDIT" && o.RunAsOwner:
		return databricks.Invalid("CAN_EDIT cannot be granted on a query that runs as its owner")
	}
	return nil
}

func (w *Workspace) patched(o *object, asked entries) entries {
	next := maps.Clone(o.direct)
	for id, level := range asked {
		if w.quirks.PatchOverwrites || o.rules.rank(level) > o.rules.rank(next[id]) {
			next[id] = level
		}
	}
	return next
}

// owners leaves out deleted principals.
func (w *Workspace) owners(direct entries) []databricks.Principal {
	var owners []databricks.Principal
	for id, level := range direct {
		if p, ok := w.host.ByID(id); ok && level == isOwner {
			owners = append(owners, p)
		}
	}
	return owners
}

// settleOwner checks the owner in next, and puts back one that a warehouse keeps.
func (w *Workspace) settleOwner(r request, o *object, next entries) *databricks.Error {
	if o.rules.rank(isOwner) < 0 {
		return nil
	}
	before, after := w.owners(o.direct), w.owners(next)
	if o.Type == Warehouses {
		switch {
		case len(before) == 0 && r.Method == http.MethodPut && (len(after) > 0 || w.quirks.OwnerlessRefusesPut):
			return databricks.Invalid("PUT requests for warehouse %s with no existing owner must provide a new owner.", o.ID)
		case len(before) == 0 && len(after) == 0:
			return nil
		case len(after) == 0 && !w.quirks.WarehouseNeedsOwner:
			next[before[0].ID] = isOwner
			return nil
		}
	}
	if len(after) != 1 {
		return databricks.Invalid("The %s must have exactly one owner.", strings.TrimSuffix(o.Type, "s"))
	}
	return w.checkTransfer(r.caller, o, after[0])
}

func (w *Workspace) checkTransfer(caller databricks.Identity, o *object, owner databricks.Principal) *databricks.Error {
	switch {
	case o.direct[owner.ID] == isOwner:
		return nil
	case !caller.Admin:
		return databricks.Denied("Only workspace admins can change the owner of %s %s.", o.rules.replyType, o.ID)
	case o.Type == Jobs && w.quirks.RestrictAdmins && owner.ID != caller.ID:
		return databricks.Denied("Workspace admins can only change the owner of a job to themselves.")
	case o.Type == Warehouses && w.quirks.WarehouseOwnerIsUser && owner.Kind != databricks.User:
		return databricks.Invalid("The new owner of a warehouse must be a user.")
	}
	return nil
}

func (w *Workspace) checkFixed(o *object, next entries) *databricks.Error {
	p, ok := w.host.ByID(o.fixed)
	switch {
	case !ok || next[o.fixed] == canManage:
		return nil
	case o.Type == Directories:
		return databricks.Invalid("Cannot remove %s's CAN_MANAGE permission on %s", p.Name, o.ID)
	}
	return databricks.Invalid("Cannot change permissions for group '%s' to %s.", p.Name, cmp.Or(next[o.fixed], "None"))
}
