package login

import (
	"cmp"
	"context"
)

// DisplayNames gives the display name of every principal of a type, by the name
// that an access list has for it.
func (d *Directory) DisplayNames(ctx context.Context, t Type) (map[string]string, error) {
	listed, err := d.list(ctx, t, "")
	names := make(map[string]string, len(listed))
	for _, r := range listed {
		names[cmp.Or(r.name(t), r.DisplayName)] = r.DisplayName
	}
	return names, err
}
