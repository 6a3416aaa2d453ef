package workspace

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"aclctl/pkg/backends/sim/databricks"
)

var principalFields = map[databricks.Kind]string{
	databricks.User: "user_name", databricks.Group: "group_name", databricks.ServicePrincipal: "service_principal_name",
}

type permission struct {
	Level     string   `json:"permission_level"`
	Inherited bool     `json:"inherited"`
	From      []string `json:"inherited_from_object,omitempty"`
}

func (w *Workspace) getPermissions(r request) (fields, *databricks.Error) {
	var levelsOnly bool
	r.tail, levelsOnly = strings.CutSuffix(r.tail, "/permissionLevels")
	o, err := w.managed(r)
	if err != nil {
		return nil, err
	}
	if !levelsOnly {
		return w.permissions(o, o.direct), nil
	}
	var levels []fields
	for _, level := range o.rules.levels {
		levels = append(levels, fields{"permission_level": level, "description": strings.ToLower(strings.ReplaceAll(level, "_", " "))})
	}
	return fields{"permission_levels": levels}, nil
}

// managed finds the object of a permissions URL, if the caller may manage it.
func (w *Workspace) managed(r request) (*object, *databricks.Error) {
	cut := strings.LastIndex(r.tail, "/")
	segment := r.tail[:max(cut, 0)]
	ref := Ref{cmp.Or(aliases[segment], segment), r.tail[cut+1:]}
	if types[ref.Type] == nil || ref.Type == SecretScopes || ref.ID == "" {
		return nil, databricks.NoEndpoint(r.Request)
	}
	if err := w.failure(ref); err != nil {
		return nil, err
	}
	o := w.objects[ref]
	switch {
	case ref == Ref{Authorization, "passwords"}:
		return nil, FeatureDisabled("passwords")
	case o == nil && ref.Type == ServingEndpoints && w.byName(ref.Type, ref.ID) != nil:
		return nil, databricks.Invalid("'%s' is not a valid Inference Endpoint ID.", ref.ID)
	case o == nil || !w.servesACL(o):
		return nil, w.gone(ref)
	case !r.caller.Admin && !o.holder().allows(r.caller, canManage):
		return nil, databricks.Denied("%s does not have Manage permissions on %s %s.", r.caller.Name, o.rules.replyType, o.ID)
	}
	return o.holder(), nil
}

func (w *Workspace) servesACL(o *object) bool {
	if o.holder().dropped || o.dropped {
		return w.quirks.DroppedKeepACL && (o.Type == Jobs || o.Type == Pipelines || o.Type == GenieSpaces)
	}
	return !o.Foundation && (o.ref() != Tokens || !w.quirks.NoTokensYet)
}

// permissions is the reply for o with these direct entries.
func (w *Workspace) permissions(o *object, direct entries) fields {
	view := *o
	view.direct = direct
	held := map[string][]permission{}
	for h := range view.holdings() {
		p := permission{Level: h.level}
		if h.from != &view {
			p.Inherited, p.From = true, []string{h.from.source()}
		}
		held[h.principal] = append(held[h.principal], p)
	}
	random := o.random()
	var list []fields
	for _, id := range shuffled(random, slices.Sorted(maps.Keys(held))) {
		p, ok := w.host.ByID(id)
		if !ok {
			continue
		}
		entry := fields{principalFields[p.Kind]: p.Name, "all_permissions": shuffled(random, held[id])}
		if p.Kind != databricks.Group {
			entry["display_name"] = p.DisplayName
		}
		list = append(list, entry)
	}
	reply := listing("access_control_list", list)
	reply["object_id"], reply["object_type"] = o.replyID(), o.rules.replyType
	return reply
}

// random gives an order that changes with every write, and only then.
func (o *object) random() *rand.Rand { return rand.New(rand.NewPCG(uint64(o.serial), o.version)) }

func shuffled[T any](random *rand.Rand, items []T) []T {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// source is how an inherited item names the ancestor o.
func (o *object) source() string {
	if o.parent == nil {
		return "/" + o.Type + "/"
	}
	return o.replyID()
}

func (o *object) replyID() string {
	switch o.Type {
	case Dashboards, GenieSpaces, Queries, LegacyAlerts, LegacyDashboards:
		return fmt.Sprintf("/%s/%d", o.Type, o.serial) // the id of its file
	case Warehouses:
		return "/sql/warehouses/" + o.ID
	}
	return "/" + o.Type + "/" + o.ID
}
