package unity

import (
	"net/http"
	"net/url"
	"strings"

	"aclctl/pkg/backends/sim/databricks"
)

const restPrefix = "/api/2.1/unity-catalog/"

// fields is a JSON object in a reply.
type fields map[string]any

type request struct {
	*http.Request
	caller
	query url.Values
}

func answer(w http.ResponseWriter, reply fields, err *databricks.Error) {
	if err != nil {
		err.Write(w)
		return
	}
	databricks.Reply(w, reply)
}

func (s *Service) serveREST(w http.ResponseWriter, r *http.Request, who databricks.Identity) {
	reply, err := s.route(r, who)
	answer(w, reply, err)
}

func (s *Service) route(raw *http.Request, who databricks.Identity) (fields, *databricks.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := request{raw, s.callerFor(who), raw.URL.Query()}
	path := strings.Split(strings.TrimPrefix(r.URL.Path, restPrefix), "/")
	kind, isCollection := kindOfCollection(path[0])
	route, isGrants := grantRoutes[path[0]]
	switch {
	case len(path) == 3 && isGrants:
		return s.serveSecurable(r, route, path[1], path[2])
	case len(path) == 3 && kind == Share && path[2] == "permissions":
		return s.serveGrants(r, sharePermissions, Share, path[1])
	case len(path) == 2 && isCollection:
		return s.serveObject(r, kind, path[1])
	case len(path) != 1 || r.Method != http.MethodGet:
	case isCollection && kind != Metastore:
		return s.list(r, kind)
	case path[0] == "table-summaries":
		return s.listSummaries(r)
	case path[0] == "metastore_summary":
		return s.describe(s.metastore), nil
	case path[0] == "current-metastore-assignment":
		return fields{"metastore_id": MetastoreID, "workspace_id": databricks.WorkspaceID, "default_catalog_name": "hive_metastore"}, nil
	}
	return nil, databricks.NoEndpoint(raw)
}

func kindOfCollection(collection string) (Kind, bool) {
	for kind, t := range kinds {
		if t.collection == collection && collection != "" {
			return kind, true
		}
	}
	return "", false
}

func (s *Service) serveObject(r request, kind Kind, name string) (fields, *databricks.Error) {
	if kind == Credential && s.objects[keyOf(kind, name)] == nil && s.objects[keyOf(StorageCredential, name)] != nil {
		kind = StorageCredential
	}
	o, err := s.find(kind, name)
	switch {
	case err != nil:
		return nil, err
	case o.Kind != kind:
		return nil, notFound(kind, name)
	case r.Method == http.MethodPatch:
		return s.transfer(r, o)
	case r.Method != http.MethodGet:
		return nil, databricks.NoEndpoint(r.Request)
	case !r.sees(o):
		return nil, r.refusal(o, "any privileges")
	}
	return s.describe(o), nil
}

func (s *Service) transfer(r request, o *object) (fields, *databricks.Error) {
	var body struct {
		Owner string `json:"owner"`
	}
	if err := databricks.Decode(r.Request, &body); err != nil {
		return nil, err
	}
	if body.Owner == "" {
		return nil, databricks.Invalid("Nothing to update.")
	}
	id, err := s.holderID(Metastore, body.Owner)
	if err != nil {
		return nil, err
	}
	if err := r.checkTransfer(o, id); err != nil {
		return nil, err
	}
	if !s.quirks.DropWrites {
		o.ownerID = id
	}
	reply := s.describe(o)
	reply["owner"] = s.holderName(id)
	return reply, nil
}

func (s *Service) describe(o *object) fields {
	f := fields{"name": o.shortName(), "metastore_id": MetastoreID}
	if owner := s.holderName(o.ownerID); owner != "" {
		f["owner"] = owner
	}
	switch kinds[o.Kind].parent {
	case Catalog:
		f["full_name"], f["catalog_name"], f["catalog_type"] = o.Name, o.parent.Name, o.parent.Type
	case Schema:
		f["full_name"], f["catalog_name"], f["schema_name"] = o.Name, o.parent.parent.Name, o.parent.shortName()
	}
	switch o.Kind {
	case Metastore:
		f["name"], f["privilege_model_version"] = "primary", "1.0"
	case Catalog:
		f["full_name"], f["catalog_type"] = o.Name, o.Type
	case Table:
		f["table_type"] = o.Type
	case StorageCredential:
		f["purpose"] = "STORAGE"
	case Credential:
		f["purpose"] = "SERVICE"
	}
	if o.Pipeline {
		f["pipeline_id"] = "22222222-3333-4444-8555-666666666666"
	}
	if o.Unbound {
		f["isolation_mode"] = "ISOLATION_MODE_ISOLATED"
		if o.Kind == Catalog {
			f["isolation_mode"] = "ISOLATED"
		}
	}
	return f
}
