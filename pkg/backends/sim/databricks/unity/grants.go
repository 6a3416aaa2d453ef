package unity

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"aclctl/pkg/backends/sim/databricks"
)

type grantRoute struct {
	field     string
	paging    paging
	effective bool
	writable  bool
}

var (
	oldGrantPaging = paging{parameter: "max_results", absent: everything, usual: 150, least: 150, most: 1000}
	newGrantPaging = paging{parameter: "page_size", absent: 150, usual: 150, least: 150, most: 1000}

	grantRoutes = map[string]grantRoute{
		"permissions":                     {"privilege_assignments", oldGrantPaging, false, true},
		"privilege-assignments":           {"privilege_assignments", newGrantPaging, false, false},
		"effective-permissions":           {"privilege_assignments", oldGrantPaging, true, false},
		"effective-privilege-assignments": {"effective_privilege_assignments", newGrantPaging, true, false},
	}
	sharePermissions = grantRoute{"privilege_assignments", usualPaging, false, true}
)

func (s *Service) serveSecurable(r request, route grantRoute, securableType, name string) (fields, *databricks.Error) {
	kind := Kind(strings.ToLower(securableType))
	if _, known := kinds[kind]; !known || kind == Model || kind == Share {
		return nil, databricks.Invalid("%s is not a valid securable type", strings.ToUpper(securableType))
	}
	return s.serveGrants(r, route, kind, name)
}

func (s *Service) serveGrants(r request, route grantRoute, kind Kind, name string) (fields, *databricks.Error) {
	o, err := s.find(kind, name)
	switch {
	case err != nil:
		return nil, err
	case r.Method == http.MethodGet:
		return s.readGrants(r, route, o)
	case r.Method == http.MethodPatch && route.writable:
		return s.patchGrants(r, route, o)
	}
	return nil, databricks.NoEndpoint(r.Request)
}

// A holding is a privilege and the object that it was granted on.
type holding struct {
	privilege string
	source    *object
}

// holdings gathers by holder id what the grants on o and above give on o.
func (s *Service) holdings(o *object, grantsOf func(*object) grants) map[string][]holding {
	all := map[string][]holding{}
	for source := o; source != nil; source = source.parent {
		for id, privileges := range grantsOf(source) {
			for _, p := range privileges {
				if source == o || reaches(source, o, p) && s.applies(o, p) {
					all[id] = append(all[id], holding{p, source})
				}
			}
		}
	}
	return all
}

func (s *Service) readGrants(r request, route grantRoute, o *object) (fields, *databricks.Error) {
	c, err := s.cursor(r.query, route.paging)
	if err != nil {
		return nil, err
	}
	only := ""
	if principal := r.query.Get("principal"); principal != "" {
		if only, err = s.holderID(o.Kind, principal); err != nil {
			return nil, err
		}
	}
	seesAll := r.seesGrants(o)
	if s.quirks.RefusePartial && !seesAll && !r.ids[only] {
		return nil, r.refusal(o, manage)
	}
	// Asking about oneself also gives the grants to one's groups.
	throughGroups := route.effective && only == r.id
	shown := func(id string) bool {
		return (seesAll || r.ids[id]) && (only == "" || id == only || throughGroups && r.ids[id]) &&
			(s.shows(id) || r.query.Get("include_deleted_principals") == "true")
	}
	if route.effective {
		return assignments(s, c, route.field, s.effective(o), shown), nil
	}
	return assignments(s, c, route.field, o.grants, shown), nil
}

// shows says whether a holder's rows appear without being asked for.
func (s *Service) shows(id string) bool { return id == namelessID || s.holderName(id) != "" }

func (s *Service) effective(o *object) map[string][]fields {
	rows := map[string][]fields{}
	for id, held := range s.holdings(o, func(source *object) grants { return source.grants }) {
		for _, h := range held {
			f := fields{"privilege": h.privilege}
			if h.source != o {
				f["inherited_from_type"], f["inherited_from_name"] = strings.ToUpper(string(h.source.Kind)), h.source.Name
			}
			rows[id] = append(rows[id], f)
		}
	}
	return rows
}

// assignments gives one page of rows, in an order that differs between reads.
func assignments[P any](s *Service, c cursor, field string, rows map[string][]P, shown func(id string) bool) fields {
	rank := func(id string) uint64 { return scramble(c.seed, id) }
	ids := slices.SortedFunc(maps.Keys(rows), func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return page(c, field, ids, rank, func(id string) fields {
		if !shown(id) {
			return nil
		}
		row := fields{"privileges": rows[id]}
		if name := s.holderName(id); name != "" {
			row["principal"] = name
		} else if number, err := strconv.Atoi(id); err == nil {
			row["principal_id"] = number
		}
		return row
	})
}

type change struct {
	Principal   string   `json:"principal"`
	PrincipalID int64    `json:"principal_id"`
	Add         []string `json:"add"`
	Remove      []string `json:"remove"`
}

func (s *Service) patchGrants(r request, route grantRoute, o *object) (fields, *databricks.Error) {
	var body struct {
		Changes    []change `json:"changes"`
		Omit       bool     `json:"omit_permissions_in_response"`
		OmitShared bool     `json:"omit_permissions_list"`
	}
	if err := databricks.Decode(r.Request, &body); err != nil {
		return nil, err
	}
	result, err := s.changed(r.caller, o, body.Changes)
	if err != nil {
		return nil, err
	}
	if !s.quirks.DropWrites {
		s.edit(o)
		o.grants = result
	}
	if o.Kind == Share && body.OmitShared || o.Kind != Share && body.Omit {
		return fields{}, nil
	}
	return assignments(s, cursor{seed: s.next(), size: everything}, route.field, result, s.shows), nil
}

// changed works on a copy, so that a request is all or nothing.
func (s *Service) changed(c caller, o *object, changes []change) (grants, *databricks.Error) {
	if !c.manages(o) {
		return nil, c.refusal(o, manage)
	}
	if o.Kind == Share && len(changes) == 0 {
		return nil, databricks.Invalid("Missing required field: changes")
	}
	result := grants{}
	maps.Copy(result, o.grants)
	for _, ch := range changes {
		ch.Add, ch.Remove = stored(o.Kind, ch.Add), stored(o.Kind, ch.Remove)
		id, err := s.check(c, o, ch)
		if err != nil {
			return nil, err
		}
		wipe := slices.Contains(ch.Remove, allPrivileges)
		result.remove(id, func(p string) bool {
			return slices.Contains(ch.Remove, p) || wipe && (covered(p) || p == manage && s.quirks.WipeManage)
		})
		result.add(id, ch.Add)
	}
	if size := result.size(); size > quota(o.Kind) && size > o.grants.size() {
		return nil, databricks.Errorf(http.StatusBadRequest, "QUOTA_EXCEEDED", "Cannot have more than %d privileges on '%s'.", quota(o.Kind), o.Name)
	}
	return result, nil
}

// check validates one change and gives the id of its holder.
func (s *Service) check(c caller, o *object, ch change) (string, *databricks.Error) {
	id, err := s.changeHolder(o, ch)
	if err != nil {
		return "", err
	}
	for _, p := range ch.Remove {
		if !s.applies(o, p) && !slices.Contains(o.grants[id], p) {
			return "", inapplicable(p)
		}
	}
	for _, p := range ch.Add {
		switch {
		case slices.Contains(ch.Remove, p):
			return "", databricks.Invalid("Duplicate privileges to add and delete for principal %s.", ch.Principal)
		case !s.applies(o, p):
			return "", inapplicable(p)
		case !c.mayGrant(o, p):
			return "", databricks.Denied("User may not grant %s on %s '%s'.", spaced(p), kinds[o.Kind].title, o.Name)
		}
	}
	return id, nil
}

func (s *Service) changeHolder(o *object, ch change) (string, *databricks.Error) {
	switch {
	case (ch.Principal == "") == (ch.PrincipalID == 0):
		return "", databricks.Invalid("Exactly one of principal and principal_id must be set.")
	case ch.Principal != "":
		return s.holderID(o.Kind, ch.Principal)
	case len(ch.Add) > 0:
		return "", databricks.Invalid("principal_id can only be used to remove privileges.")
	}
	return strconv.FormatInt(ch.PrincipalID, 10), nil
}

func inapplicable(privilege string) *databricks.Error {
	return databricks.Invalid("Privilege %s is not applicable to this entity", spaced(privilege))
}

func quota(kind Kind) int {
	if kind == Metastore || kind == Catalog || kind == Schema {
		return 4000
	}
	return 1000
}

func (g grants) size() int {
	total := 0
	for _, privileges := range g {
		total += len(privileges)
	}
	return total
}
