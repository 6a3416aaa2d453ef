package databricks

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const scimPrefix = "/api/2.0/preview/scim/v2/"

var (
	collections = map[Kind]string{User: "Users", Group: "Groups", ServicePrincipal: "ServicePrincipals"}
	scimKinds   = map[string]Kind{"Users": User, "Groups": Group, "ServicePrincipals": ServicePrincipal}
	nameFields  = map[Kind]string{User: "userName", Group: "displayName", ServicePrincipal: "applicationId"}
	scimFilter  = regexp.MustCompile(`^(\w+) eq (?:("(?:[^"\\]|\\.)*")|([^\s"]+))$`)
)

type resource map[string]any

type reference struct {
	Value   string `json:"value"`
	Display string `json:"display"`
	Ref     string `json:"$ref"`
}

func (h *Host) serveSCIM(w http.ResponseWriter, r *http.Request, caller Identity) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	collection, id, single := strings.Cut(strings.TrimPrefix(r.URL.Path, scimPrefix), "/")
	kind, known := scimKinds[collection]
	query := r.URL.Query()
	switch {
	case r.Method != http.MethodGet || !known && collection != "Me":
		NoEndpoint(r).Write(w)
	case collection == "Me":
		h.serveMe(w, caller, query)
	case !single:
		h.serveList(w, kind, caller, query)
	case !h.listed(h.byID[id], kind):
		scimError(w, http.StatusNotFound, "Resource with id "+id+" not found.")
	default:
		Reply(w, h.resource(h.byID[id], caller.Admin).only(query))
	}
}

func (h *Host) serveMe(w http.ResponseWriter, caller Identity, query url.Values) {
	a := h.byID[caller.ID]
	if a == nil {
		scimError(w, http.StatusNotFound, "The caller was deleted.")
		return
	}
	me := h.resource(a, true)
	delete(me, "applicationId")
	me["userName"] = a.Name
	Reply(w, me.only(query))
}

func (h *Host) serveList(w http.ResponseWriter, kind Kind, caller Identity, query url.Values) {
	found, ok := h.search(kind, query.Get("filter"))
	start, startErr := strconv.Atoi(cmp.Or(query.Get("startIndex"), "1"))
	count, countErr := strconv.Atoi(cmp.Or(query.Get("count"), "10000"))
	if !ok || startErr != nil || countErr != nil {
		scimError(w, http.StatusBadRequest, "The filter, startIndex or count is not supported.")
		return
	}
	start = max(start, 1)
	page := found[min(start-1, len(found)):]
	page = page[:min(len(page), max(count, 0), cmp.Or(h.quirks.PageSize, 100))]
	reply := resource{
		"schemas":      []string{"urn:ietf:params:scim:api:messages:2.0:ListResponse"},
		"totalResults": len(found), "startIndex": start, "itemsPerPage": len(page),
	}
	var resources []resource
	for _, a := range page {
		resources = append(resources, h.resource(a, caller.Admin).only(query))
	}
	if resources != nil {
		reply["Resources"] = resources
	}
	Reply(w, reply)
}

// search understands one comparison, `attribute eq "value"`.
func (h *Host) search(kind Kind, filter string) ([]*account, bool) {
	unlisted := func(a *account) bool { return !h.listed(a, kind) }
	if filter == "" {
		return slices.DeleteFunc(slices.Clone(h.created), unlisted), true
	}
	match := scimFilter.FindStringSubmatch(filter)
	if match == nil {
		return nil, false
	}
	value, err := strconv.Unquote(cmp.Or(match[2], strconv.Quote(match[3])))
	if err != nil {
		return nil, false
	}
	switch field := match[1]; {
	case strings.EqualFold(field, nameFields[kind]):
		return slices.DeleteFunc([]*account{h.byName[fold(value)]}, unlisted), true
	case field == "id":
		return slices.DeleteFunc([]*account{h.byID[value]}, unlisted), true
	case strings.EqualFold(field, "displayName"):
		return slices.DeleteFunc(slices.Clone(h.created), func(a *account) bool { return unlisted(a) || a.DisplayName != value }), true
	}
	return nil, false
}

func (h *Host) listed(a *account, kind Kind) bool {
	if a == nil || a.Kind != kind || h.byID[a.ID] == nil {
		return false
	}
	hidden := kind == Group && !a.Local && h.quirks.HideAccountGroups
	return !hidden && a.Name != AccountUsers
}

// resource shows direct memberships only, and only to those who may see them.
func (h *Host) resource(a *account, memberships bool) resource {
	out := resource{"id": a.ID, "displayName": a.DisplayName, nameFields[a.Kind]: a.Name}
	switch {
	case a.Kind != Group:
		out["active"] = !a.disabled
	case a.Local:
		out["meta"] = resource{"resourceType": "WorkspaceGroup"}
	default:
		out["meta"] = resource{"resourceType": "Group"}
	}
	if memberships {
		h.addReferences(out, "groups", a.groups)
		h.addReferences(out, "members", a.members)
	}
	return out
}

func (h *Host) addReferences(out resource, field string, accounts []*account) {
	var refs []reference
	for _, a := range accounts {
		if h.listed(a, a.Kind) {
			refs = append(refs, reference{Value: a.ID, Display: a.DisplayName, Ref: collections[a.Kind] + "/" + a.ID})
		}
	}
	if refs != nil {
		out[field] = refs
	}
}

// only applies the attributes and excludedAttributes parameters.
func (r resource) only(query url.Values) resource {
	names := func(parameter, field string) bool {
		return slices.ContainsFunc(strings.Split(query.Get(parameter), ","), func(name string) bool {
			return strings.EqualFold(strings.TrimSpace(name), field)
		})
	}
	maps.DeleteFunc(r, func(field string, _ any) bool {
		unwanted := query.Get("attributes") != "" && !names("attributes", field)
		return field != "id" && (unwanted || names("excludedAttributes", field))
	})
	return r
}

func scimError(w http.ResponseWriter, status int, detail string) {
	send(w, status, resource{
		"schemas": []string{"urn:ietf:params:scim:api:messages:2.0:Error"},
		"status":  strconv.Itoa(status), "detail": detail,
	})
}
