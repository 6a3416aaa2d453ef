package unity

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"aclctl/pkg/backends/sim/databricks"
)

// An outpost is the collection of a securable that another API keeps.
type outpost struct {
	kind        Kind
	path, field string
	// wrapper is the key under which an update has its fields, if any.
	wrapper string
	// masked updates change only the fields that update_mask names.
	masked bool
}

var outposts = []outpost{
	{kind: CleanRoom, path: "/api/2.0/clean-rooms", field: "clean_rooms", wrapper: "clean_room"},
	{kind: ExternalMetadata, path: "/api/2.0/lineage-tracking/external-metadata", field: "external_metadata", masked: true},
}

func (s *Service) serveOutpost(o outpost) databricks.Handler {
	return func(w http.ResponseWriter, r *http.Request, who databricks.Identity) {
		reply, err := s.routeOutpost(o, r, who)
		answer(w, reply, err)
	}
}

func (s *Service) routeOutpost(o outpost, raw *http.Request, who databricks.Identity) (fields, *databricks.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := request{raw, s.callerFor(who), raw.URL.Query()}
	name, named := strings.CutPrefix(r.URL.Path, o.path+"/")
	switch {
	case !named && r.Method == http.MethodGet:
		return s.listOutpost(r, o)
	case !named:
		return nil, databricks.NoEndpoint(raw)
	case r.Method == http.MethodPatch && o.masked && r.query.Get("update_mask") != "owner":
		return nil, databricks.Invalid("update_mask must name the fields to update.")
	case r.Method == http.MethodPatch && o.wrapper != "":
		var body map[string]json.RawMessage
		if err := databricks.Decode(raw, &body); err != nil {
			return nil, err
		}
		raw.Body = io.NopCloser(bytes.NewReader(body[o.wrapper]))
	}
	return s.serveObject(r, o.kind, name)
}

func (s *Service) listOutpost(r request, o outpost) (fields, *databricks.Error) {
	c, err := s.cursor(r.query, paging{parameter: "page_size", absent: 100, usual: 100, least: 1, most: 1000})
	if err != nil {
		return nil, err
	}
	return page(c, o.field, s.metastore.descendants(o.kind), objectRank, func(listed *object) fields {
		if !r.sees(listed) {
			return nil
		}
		return s.describe(listed)
	}), nil
}
