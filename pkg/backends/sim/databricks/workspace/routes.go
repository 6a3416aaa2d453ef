package workspace

import (
	"cmp"
	"net/http"
	"strings"

	"aclctl/pkg/backends/sim/databricks"
)

// fields is a JSON object whose keys depend on the object type.
type fields map[string]any

type request struct {
	*http.Request
	caller databricks.Identity
	// tail is what follows a route that ends in a slash.
	tail string
}

func (r request) parameter(name string) string { return r.URL.Query().Get(name) }

// A handler runs with the lock held.
type handler func(request) (fields, *databricks.Error)

func (w *Workspace) mountRoutes() {
	for typ, rules := range types {
		if rules.list != "" {
			w.get(rules.list, func(r request) (fields, *databricks.Error) { return w.list(r, typ) })
		}
		if route, parameter, _ := strings.Cut(rules.get, "?"); route != "" {
			w.get(route, func(r request) (fields, *databricks.Error) {
				return w.getOne(r, typ, cmp.Or(r.tail, r.parameter(parameter)))
			})
		}
	}
	w.get("2.0/preview/sql/dashboards", w.listLegacyDashboards)
	w.get("2.0/workspace/list", w.listFolder)
	w.get("2.0/workspace/get-status", w.getStatus)
	w.get("2.0/secrets/acls/list", w.listSecretACLs)
	w.get("2.0/secrets/acls/get", w.getSecretACL)
	w.mount("2.0/secrets/acls/put", map[string]handler{http.MethodPost: w.putSecretACL})
	w.mount("2.0/secrets/acls/delete", map[string]handler{http.MethodPost: w.deleteSecretACL})
	w.mount("2.0/permissions/", map[string]handler{
		http.MethodGet: w.getPermissions, http.MethodPut: w.writePermissions, http.MethodPatch: w.writePermissions,
	})
}

func (w *Workspace) get(route string, handle handler) {
	w.mount(route, map[string]handler{http.MethodGet: handle})
}

func (w *Workspace) mount(route string, methods map[string]handler) {
	route = "/api/" + route
	w.host.Mount(route, func(out http.ResponseWriter, r *http.Request, caller databricks.Identity) {
		handle, tail := methods[r.Method], strings.TrimPrefix(r.URL.Path, route)
		if handle == nil || (tail != "") != strings.HasSuffix(route, "/") {
			databricks.NoEndpoint(r).Write(out)
			return
		}
		reply, err := w.locked(handle, request{r, caller, tail})
		if err != nil {
			err.Write(out)
			return
		}
		databricks.Reply(out, reply)
	})
}

func (w *Workspace) locked(handle handler, r request) (fields, *databricks.Error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return handle(r)
}

// FeatureDisabled is the error, for Fail, of a type that the workspace lacks.
func FeatureDisabled(typ string) *databricks.Error {
	return databricks.Errorf(http.StatusNotFound, "FEATURE_DISABLED", "ACLs for %s are disabled or not available in this tier", typ)
}

// TimedOut is the error, for Fail, of a service that gave up on its own backend.
func TimedOut() *databricks.Error {
	return databricks.Errorf(http.StatusInternalServerError, "INTERNAL_ERROR", "Failed to read permissions: Timed out after 5 seconds")
}

func notFound(format string, args ...any) *databricks.Error {
	return databricks.Errorf(http.StatusNotFound, "RESOURCE_DOES_NOT_EXIST", format, args...)
}

// gone is the error for an object that is missing, in each of its forms.
func (w *Workspace) gone(ref Ref) *databricks.Error {
	if o := w.objects[ref]; o != nil && o.purged {
		return databricks.Errorf(http.StatusBadRequest, "INVALID_STATE",
			"Cannot access cluster %s that was terminated or unpinned more than 30 days ago.", ref.ID)
	}
	err := notFound("%s %s does not exist.", types[ref.Type].replyType, ref.ID)
	if w.quirks.GoneIs400 && (ref.Type == Jobs || ref.Type == Clusters) {
		return databricks.Invalid("%s", err.Message)
	}
	return err
}

func (w *Workspace) failure(ref Ref) *databricks.Error {
	return cmp.Or(w.failures[Ref{Type: ref.Type}], w.failures[ref])
}
