package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

// Keys of Snapshot.Handles, each followed by a subject.
const (
	// directLevel is the direct level behind a fixed entry, which a PUT must repeat.
	directLevel = "direct "
	// managedFrom lists, with spaces between, the objects that CAN_MANAGE is inherited from.
	managedFrom = "manages "
	// storedName is a secret scope's own spelling of the subject.
	storedName = "stored "
)

const sharedFolder = "/Shared"

// A holder has one of its three names set.
type holder struct {
	User             string `json:"user_name,omitempty"`
	Group            string `json:"group_name,omitempty"`
	ServicePrincipal string `json:"service_principal_name,omitempty"`
}

func (h holder) subject() string {
	switch {
	case h.User != "":
		return login.Principal{Type: login.User, Name: h.User}.String()
	case h.Group != "":
		return login.Principal{Type: login.Group, Name: h.Group}.String()
	case h.ServicePrincipal != "":
		return login.Principal{Type: login.ServicePrincipal, Name: h.ServicePrincipal}.String()
	}
	return ""
}

type holding struct {
	holder
	DisplayName string `json:"display_name"`
	All         []struct {
		Level     string   `json:"permission_level"`
		Inherited bool     `json:"inherited"`
		From      []string `json:"inherited_from_object"`
	} `json:"all_permissions"`
}

func (b *backend) Read(ctx context.Context, p acl.Part) (acl.Snapshot, error) {
	t, err := typeOf(p)
	if err != nil {
		return acl.Snapshot{}, err
	}
	read := b.readPermissions
	if t.name == kindScope {
		read = b.readScope
	}
	seen, err := read(ctx, t, p.Object)
	b.label(ctx, seen)
	if t.name == kindTokens && errors.Is(err, acl.ErrNotFound) {
		err = fmt.Errorf("%w; a workspace has token permissions only once a token has been created in it", err)
	}
	return seen, t.advise(b.trustAbsence(err))
}

// typeOf checks a part, which may come from a stored file.
func typeOf(p acl.Part) (*objectType, error) {
	t := typeNamed[p.Kind]
	if t == nil || p.ID == "" {
		return nil, fmt.Errorf("a workspace has no object of kind %q with the id %q; plan again", p.Kind, p.ID)
	}
	return t, nil
}

func (b *backend) permissionsPath(ctx context.Context, o acl.Object) (string, error) {
	segment, err := b.segmentOf(ctx, o)
	return "2.0/permissions/" + segment + "/" + url.PathEscape(o.ID), err
}

func (b *backend) readPermissions(ctx context.Context, t *objectType, o acl.Object) (acl.Snapshot, error) {
	path, err := b.permissionsPath(ctx, o)
	if err != nil {
		return acl.Snapshot{}, err
	}
	var list []holding
	_, err = b.get(ctx, path, nil, func(r record) bool {
		if list = nil; r["access_control_list"] != nil {
			return json.Unmarshal(r["access_control_list"], &list) == nil
		}
		return r["object_id"] != nil || r["object_type"] != nil
	})
	if err != nil {
		return acl.Snapshot{}, err
	}
	return t.snapshot(o, list), nil
}

// blank is an object without entries. Admins manage it, whether a reply says so or not.
func (t *objectType) blank() acl.Snapshot {
	return acl.Snapshot{Fixed: acl.State{{Subject: admins, Value: t.top()}}, Handles: map[string]string{}, Labels: map[string]string{}}
}

func (t *objectType) snapshot(o acl.Object, list []holding) acl.Snapshot {
	seen := t.blank()
	direct := map[string]string{}
	for _, h := range list {
		subject := h.subject()
		if subject == "" {
			seen.Notices = []string{"an entry names no principal, as happens once one is deleted; a write that replaces the list drops it"}
			continue
		}
		if h.DisplayName != "" && login.Parse(subject).Type == login.ServicePrincipal {
			seen.Labels[subject] = h.DisplayName
		}
		for _, item := range h.All {
			switch level := t.spell(item.Level); {
			case level == "":
			case !item.Inherited:
				direct[subject] = t.higher(direct[subject], level)
			case subject != admins:
				inherit(&seen, acl.Entry{Subject: subject, Value: level}, item.From)
			}
		}
	}
	sortOut(&seen, o, direct)
	slices.SortFunc(seen.Inherited, func(a, b acl.Inherited) int { return cmp.Or(a.Compare(b.Entry), cmp.Compare(a.From, b.From)) })
	return seen
}

func inherit(seen *acl.Snapshot, e acl.Entry, sources []string) {
	if len(sources) == 0 {
		sources = []string{"/"}
	}
	for _, source := range slices.Sorted(slices.Values(sources)) {
		seen.Inherited = append(seen.Inherited, acl.Inherited{Entry: e, From: parseSource(source).String()})
		if e.Value == canManage {
			seen.Handles[managedFrom+e.Subject] += " " + source
		}
	}
}

// sortOut parts the direct entries into the owner, the fixed ones and the rest.
func sortOut(seen *acl.Snapshot, o acl.Object, direct map[string]string) {
	if o.Kind == kindDirectory && o.Name == sharedFolder {
		seen.Frozen = "the workspace refuses every change to /Shared; set permissions on a folder outside it"
	}
	home := homeUser(o)
	for _, subject := range slices.Sorted(maps.Keys(direct)) {
		e := acl.Entry{Subject: subject, Value: direct[subject]}
		switch {
		case subject == admins:
			seen.Handles[directLevel+subject] = e.Value
		case e.Value == isOwner && seen.Owner == "":
			seen.Owner = subject
		case e.Value == isOwner, seen.Frozen != "", subject == home && e.Value == canManage:
			seen.Handles[directLevel+subject] = e.Value
			seen.Fixed = append(seen.Fixed, e)
		default:
			seen.Direct = append(seen.Direct, e)
		}
	}
	seen.Fixed = seen.Fixed.Sorted()
}

// homeUser is the user or service principal whose home folder o is, if it is one.
func homeUser(o acl.Object) string {
	name, ok := strings.CutPrefix(o.Name, "/Users/")
	if !ok || o.Kind != kindDirectory || strings.Contains(name, "/") {
		return ""
	}
	return holder{User: name}.subject()
}
