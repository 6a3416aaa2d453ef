package workspace

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

type grant struct {
	holder
	Level string `json:"permission_level"`
}

func (b *backend) Write(ctx context.Context, p acl.Part, seen acl.Snapshot, s acl.Step) error {
	t, err := typeOf(p)
	switch {
	case err != nil || len(s.Edits) == 0:
		return err
	case t.name == kindScope:
		return t.advise(b.writeScope(ctx, p.ID, seen, s.Edits))
	}
	return t.advise(b.writePermissions(ctx, t, p.Object, seen, s))
}

// writePermissions prefers PATCH, which cannot erase what others do at the
// same time, but only adds and raises.
func (b *backend) writePermissions(ctx context.Context, t *objectType, o acl.Object, seen acl.Snapshot, s acl.Step) error {
	raised := map[string]string{}
	replace := false
	for _, e := range s.Edits {
		switch {
		case t.raises(e):
			raised[e.Subject] = e.Value
		case e.Op != acl.Transfer:
			replace = true
		}
	}
	if s.Owner != seen.Owner {
		if t.name != kindWarehouse || seen.Owner != "" {
			return b.setLevels(ctx, http.MethodPut, o, whole(seen, s))
		}
		// A warehouse without an owner refuses a PUT that names one.
		raised[s.Owner] = isOwner
		if err := b.setLevels(ctx, http.MethodPatch, o, raised); err != nil || !replace {
			return err
		}
	}
	if replace {
		return b.setLevels(ctx, http.MethodPut, o, whole(seen, s))
	}
	return b.raise(ctx, o, raised)
}

// raise goes on without a principal that the workspace does not know, for which
// the service refuses the whole request.
func (b *backend) raise(ctx context.Context, o acl.Object, levels map[string]string) error {
	err := b.setLevels(ctx, http.MethodPatch, o, levels)
	if !errors.Is(err, errUnknownPrincipal) {
		return err
	}
	asked := len(levels)
	maps.DeleteFunc(levels, func(subject, _ string) bool {
		return strings.Contains(err.Error(), "("+login.Parse(subject).Name+")")
	})
	if len(levels) == 0 || len(levels) == asked {
		return err
	}
	return errors.Join(err, b.raise(ctx, o, levels))
}

func (t *objectType) raises(e acl.Edit) bool {
	return e.Op == acl.Add || (e.Op == acl.Change && t.grants().Includes(e.Value, e.From))
}

// whole gives all direct levels after the step. It has one for each principal,
// because of two the service keeps the last or refuses both.
func whole(seen acl.Snapshot, s acl.Step) map[string]string {
	levels := map[string]string{}
	for _, e := range s.After {
		levels[e.Subject] = e.Value
	}
	for _, e := range seen.Fixed {
		if level := seen.Handles[directLevel+e.Subject]; level != "" {
			levels[e.Subject] = level
		}
	}
	if s.Owner != "" {
		levels[s.Owner] = isOwner
	}
	return levels
}

func (b *backend) setLevels(ctx context.Context, method string, o acl.Object, levels map[string]string) error {
	path, err := b.permissionsPath(ctx, o)
	if err != nil {
		return err
	}
	list := make([]grant, 0, len(levels))
	for _, subject := range slices.Sorted(maps.Keys(levels)) {
		list = append(list, grant{holderOf(subject), levels[subject]})
	}
	return b.send(ctx, method, path, map[string][]grant{"access_control_list": list})
}

func holderOf(subject string) holder {
	switch p := login.Parse(subject); p.Type {
	case login.User:
		return holder{User: p.Name}
	case login.Group:
		return holder{Group: p.Name}
	default:
		return holder{ServicePrincipal: p.Name}
	}
}
