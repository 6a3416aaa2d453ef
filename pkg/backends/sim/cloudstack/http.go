package cloudstack

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"net/url"
	"strings"

	"aclctl/pkg/backends/sim"
)

// The limits of Jetty, which answers before CloudStack sees the request.
const (
	longestURI  = 8 << 10
	largestForm = 1 << 20
)

type command struct {
	run      func(*Service, request) (reply, *failure)
	required []string
	write    bool
}

var commands = map[string]command{
	"listApis":             {run: (*Service).listAPIs},
	"listUsers":            {run: (*Service).listUsers},
	"listAccounts":         {run: (*Service).listAccounts},
	"listRoles":            {run: (*Service).listRoles},
	"listRolePermissions":  {run: (*Service).listRules},
	"getUser":              {run: (*Service).getUser, required: []string{"userapikey"}},
	"createRole":           {(*Service).createRole, []string{"name"}, true},
	"updateRole":           {(*Service).updateRole, []string{"id"}, true},
	"deleteRole":           {(*Service).deleteRole, []string{"id"}, true},
	"importRole":           {(*Service).importRole, []string{"name", "type"}, true},
	"createRolePermission": {(*Service).createRule, []string{"roleid"}, true},
	"updateRolePermission": {(*Service).updateRule, []string{"roleid"}, true},
	"deleteRolePermission": {(*Service).deleteRule, []string{"id"}, true},
}

// Describe gives a key such as "listRolePermissions roleid=7": the command, then
// its own parameters, if any, in order of name and form-encoded.
func (s *Service) Describe(r *http.Request, body []byte) sim.Call {
	r = r.Clone(r.Context())
	r.Body = io.NopCloser(bytes.NewReader(body))
	_ = r.ParseForm() // ServeHTTP refuses a broken form.
	q := newRequest(r.Form)
	own := url.Values{}
	for name, value := range q.params {
		switch name {
		case "command", "response", "apikey", "signature", "signatureversion", "expires":
		default:
			own.Set(name, value)
		}
	}
	name := q.get("command")
	return sim.Call{Key: strings.TrimSpace(name + " " + own.Encode()), Write: commands[name].write}
}

// Refuse writes an error envelope whose errorcode is the status.
func (s *Service) Refuse(w http.ResponseWriter, r *http.Request, status int) {
	_ = r.ParseForm() // A broken form gets the same refusal.
	f := fail(status, "Internal error executing command, please contact your system administrator")
	if status == http.StatusTooManyRequests {
		f = s.throttled(w.Header())
	}
	s.sendFailure(w, newRequest(r.Form), f)
}

// throttled moves the wait from the header to the text, which is the only place
// where CloudStack gives it.
func (s *Service) throttled(header http.Header) *failure {
	wait := "10"
	if seconds := header.Get("Retry-After"); seconds != "" {
		wait = seconds + "000"
		header.Del("Retry-After")
	}
	if s.currentQuirks().BracketedWait {
		wait = "[" + wait + "]"
	}
	return fail(http.StatusTooManyRequests, "The given user has reached his/her account api limit, please retry after %s ms.", wait)
}

// ServeHTTP answers at /client/api.
func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if status := s.admit(w, r); status != http.StatusOK {
		w.Header().Set("Content-Type", "text/html;charset=iso-8859-1")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, "<html><body><h1>"+http.StatusText(status)+"</h1></body></html>")
		return
	}
	q := newRequest(r.Form)
	body, f := s.execute(q, r.Method)
	if f != nil {
		s.sendFailure(w, q, f)
		return
	}
	send(w, q, http.StatusOK, q.envelope(), body)
}

// admit parses the form and gives Jetty's verdict on the request.
func (s *Service) admit(w http.ResponseWriter, r *http.Request) int {
	r.Body = http.MaxBytesReader(w, r.Body, largestForm)
	switch {
	case len(r.URL.RequestURI()) > longestURI:
		return http.StatusRequestURITooLong
	case strings.TrimSuffix(r.URL.Path, "/") != apiPath:
		return http.StatusNotFound
	case r.Method != http.MethodGet && r.Method != http.MethodPost:
		return http.StatusMethodNotAllowed
	case r.ParseForm() != nil, len(r.PostForm) > cmp.Or(s.currentQuirks().MaxFormKeys, 1000):
		return http.StatusBadRequest
	}
	return http.StatusOK
}

func (s *Service) execute(q request, method string) (reply, *failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := q.get("command")
	c := commands[name]
	if c.write && s.quirks.RequirePOST && method != http.MethodPost {
		return nil, fail(http.StatusBadRequest, "State changing command %s needs to be sent using POST", name)
	}
	q.caller = s.authenticate(q)
	if q.caller == nil || !s.knows(name) {
		return nil, fail(http.StatusUnauthorized, "unable to verify user credentials and/or request signature")
	}
	if !s.allows(q.caller.role, name) {
		return nil, fail(statusNotAllowed, "The API [%s] does not exist or is not available for the account %s.", name, q.caller.name)
	}
	if f := cmp.Or(q.checkControlCharacters(), q.require(c.required...)); f != nil {
		return nil, f
	}
	switch {
	case c.run == nil:
		return nil, fail(statusInternal, "The simulator checks access to %s but does not run it", name)
	case c.write && s.quirks.DynamicRolesOff:
		return nil, fail(statusRefused, "Dynamic api checker is not enabled, aborting role operation")
	case c.write && q.caller.role.Type != Admin:
		return nil, fail(statusRefused, "Restricted API called by a user account of non-Admin role type")
	}
	return c.run(s, q)
}

func (s *Service) knows(name string) bool {
	_, listed := s.apis[name]
	return listed && (name != "listApis" || !s.quirks.NoListAPIs)
}

func (s *Service) sendFailure(w http.ResponseWriter, q request, f *failure) {
	s.mu.Lock()
	known := s.knows(q.get("command"))
	s.mu.Unlock()
	key := "errorresponse"
	if known && f.status != statusNotAllowed {
		key = q.envelope()
	}
	send(w, q, f.status, key, f.reply())
}

func (s *Service) currentQuirks() Quirks {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.quirks
}

func (q request) envelope() string { return strings.ToLower(q.get("command")) + "response" }
