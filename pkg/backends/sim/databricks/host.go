// Package databricks simulates what the services of one Databricks workspace
// share: principals, tokens, SCIM and the shape of errors. Unity Catalog and
// workspace permissions mount their routes on a Host.
//
// Builders panic on a name that does not exist, which is a mistake in the test.
package databricks

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"aclctl/pkg/backends/sim"
)

// WorkspaceID is the id of the simulated workspace.
const WorkspaceID = 7000000000000001

// A Handler answers one authenticated request. It may call the Host.
type Handler func(w http.ResponseWriter, r *http.Request, caller Identity)

// Quirks are the switches of a Host.
type Quirks struct {
	// HideAccountGroups leaves account groups out of every SCIM reply.
	HideAccountGroups bool
	// PageSize caps a SCIM page. Zero means 100.
	PageSize int
}

// A Host is one workspace. It implements sim.Service.
type Host struct {
	mu      sync.RWMutex
	quirks  Quirks
	mounts  map[string]Handler
	created []*account // in order of creation, deleted ones too
	byID    map[string]*account
	byName  map[string]*account
	byToken map[string]*account
}

// New returns a workspace with the built-in groups and the Admin caller.
func New() *Host {
	h := &Host{
		mounts:  map[string]Handler{},
		byID:    map[string]*account{},
		byName:  map[string]*account{},
		byToken: map[string]*account{},
	}
	h.AddLocalGroup(Admins)
	h.AddLocalGroup(Users)
	h.AddGroup(AccountUsers)
	h.AddServicePrincipal(Admin, "access-deployer")
	h.AddMembers(Admins, Admin)
	h.Mount(scimPrefix, h.serveSCIM)
	return h
}

// SetQuirks replaces the switches.
func (h *Host) SetQuirks(q Quirks) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.quirks = q
}

// Mount routes the paths that start with prefix. The longest prefix wins.
func (h *Host) Mount(prefix string, handler Handler) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.mounts[prefix] = handler
}

// Env gives the environment that makes a client call url as Admin.
func (h *Host) Env(url string) map[string]string { return h.EnvFor(url, Admin) }

// EnvFor gives the environment that makes a client call url as a principal.
func (h *Host) EnvFor(url, principal string) map[string]string {
	return map[string]string{
		"DATABRICKS_HOST":      url,
		"DATABRICKS_TOKEN":     h.Token(principal),
		"DATABRICKS_AUTH_TYPE": "pat",
		// A profile that the user's shell names would win, and lead to a real workspace.
		"DATABRICKS_CONFIG_PROFILE": "",
	}
}

func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.serveLogin(w, r) {
		return
	}
	caller, err := h.authenticate(r)
	if err != nil {
		err.Write(w)
		return
	}
	h.route(r.URL.Path)(w, r, caller)
}

func (h *Host) authenticate(r *http.Request) (Identity, *Error) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !isBearer {
		return Identity{}, Errorf(http.StatusUnauthorized, "UNAUTHENTICATED", "Credential was not sent or was of an unsupported type for this API.")
	}
	a := h.byToken[token]
	if a == nil || a.disabled {
		return Identity{}, Errorf(http.StatusUnauthorized, "UNAUTHENTICATED", "Invalid access token.")
	}
	return h.identity(a), nil
}

func (h *Host) route(path string) Handler {
	h.mu.RLock()
	defer h.mu.RUnlock()
	longest := ""
	var found Handler = func(w http.ResponseWriter, r *http.Request, _ Identity) { NoEndpoint(r).Write(w) }
	for prefix, handler := range h.mounts {
		if len(prefix) > len(longest) && strings.HasPrefix(path, prefix) {
			longest, found = prefix, handler
		}
	}
	return found
}

// Describe keys a call as "METHOD /path?query", followed by the body if there
// is one. Running or cancelling a SQL statement, or getting a token, is a read.
func (h *Host) Describe(r *http.Request, body []byte) sim.Call {
	key := r.Method + " " + r.URL.EscapedPath()
	if query := r.URL.Query().Encode(); query != "" {
		key += "?" + query
	}
	if len(body) > 0 {
		key += " " + string(body)
	}
	read := r.Method == http.MethodGet || r.URL.Path == tokenPath || strings.HasPrefix(r.URL.Path, "/api/2.0/sql/statements")
	return sim.Call{Key: key, Write: !read}
}

// Refuse writes the reply for a 429 or a 5xx status.
func (h *Host) Refuse(w http.ResponseWriter, _ *http.Request, status int) {
	switch status {
	case http.StatusTooManyRequests:
		Errorf(status, "REQUEST_LIMIT_EXCEEDED", "Too many requests. Please try again later.").Write(w)
	case http.StatusInternalServerError:
		Errorf(status, "INTERNAL_ERROR", "An internal error occurred.").Write(w)
	default:
		Errorf(status, "TEMPORARILY_UNAVAILABLE", "The service is temporarily unavailable.").Write(w)
	}
}

// An Error is a refusal in the service's own format.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"error_code"`
	Message string `json:"message"`
}

// Errorf builds an Error.
func Errorf(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid is the 400 for a bad parameter.
func Invalid(format string, args ...any) *Error {
	return Errorf(http.StatusBadRequest, "INVALID_PARAMETER_VALUE", format, args...)
}

// Denied is the 403 for a caller without authority.
func Denied(format string, args ...any) *Error {
	return Errorf(http.StatusForbidden, "PERMISSION_DENIED", format, args...)
}

// NoEndpoint is the 404 for a route that does not exist.
func NoEndpoint(r *http.Request) *Error {
	return Errorf(http.StatusNotFound, "ENDPOINT_NOT_FOUND", "No API found for '%s %s'", r.Method, r.URL.Path)
}

// Write sends the error.
func (e *Error) Write(w http.ResponseWriter) { send(w, e.Status, e) }

// Reply sends body as JSON with status 200.
func Reply(w http.ResponseWriter, body any) { send(w, http.StatusOK, body) }

// Decode reads the request's JSON body.
func Decode(r *http.Request, into any) *Error {
	if err := json.NewDecoder(r.Body).Decode(into); err != nil {
		return Errorf(http.StatusBadRequest, "MALFORMED_REQUEST", "Invalid JSON given in the body of the request: %v", err)
	}
	return nil
}

func send(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Databricks-Org-Id", fmt.Sprint(WorkspaceID))
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
