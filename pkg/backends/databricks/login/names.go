package login

import (
	"cmp"
	"context"
	"strings"
)

// DisplayNames gives the display name of every principal of a type, by the name
// that an access list has for it.
func (d *Directory) DisplayNames(ctx context.Context, t Type) (map[string]string, error) {
	return d.names.Get(t, func() (map[string]string, error) {
		listed, err := d.list(ctx, scimQuery{of: t})
		names := make(map[string]string, len(listed))
		for _, r := range listed {
			names[cmp.Or(r.name(t), r.DisplayName)] = r.DisplayName
		}
		return names, err
	})
}

// SpellGroup gives a group's name with its own capitals, or the name as it is
// if the workspace lists no such group.
func (d *Directory) SpellGroup(ctx context.Context, name string) (string, error) {
	listed, err := d.list(ctx, scimQuery{of: Group, name: name})
	for _, g := range listed {
		if strings.EqualFold(g.DisplayName, name) {
			return g.DisplayName, nil
		}
	}
	return name, err
}
