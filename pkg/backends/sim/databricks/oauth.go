package databricks

import (
	"fmt"
	"net/http"
)

const tokenPath = "/oidc/v1/token"

// ClientSecret gives the dummy OAuth secret of a service principal.
func (h *Host) ClientSecret(applicationID string) string {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.must(applicationID).clientSecret()
}

func (a *account) clientSecret() string { return "dummy-secret-" + a.ID }

// serveLogin answers the routes that need no token, and reports whether the
// request was for one of them.
func (h *Host) serveLogin(w http.ResponseWriter, r *http.Request) bool {
	base := "http://" + r.Host
	switch r.URL.Path {
	case "/.well-known/databricks-config":
		Reply(w, map[string]string{"oidc_endpoint": base + "/oidc", "workspace_id": fmt.Sprint(WorkspaceID)})
	case "/oidc/.well-known/oauth-authorization-server":
		Reply(w, map[string]string{"authorization_endpoint": base + "/oidc/v1/authorize", "token_endpoint": base + tokenPath})
	case tokenPath:
		h.serveToken(w, r)
	default:
		return false
	}
	return true
}

func (h *Host) serveToken(w http.ResponseWriter, r *http.Request) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	id, secret, _ := r.BasicAuth()
	switch a := h.byName[id]; {
	case r.PostFormValue("grant_type") != "client_credentials":
		send(w, http.StatusBadRequest, resource{"error": "unsupported_grant_type"})
	case a == nil || a.Kind != ServicePrincipal || a.disabled || secret != a.clientSecret():
		send(w, http.StatusUnauthorized, resource{"error": "invalid_client", "error_description": "Client authentication failed"})
	default:
		Reply(w, resource{"access_token": a.token(), "token_type": "Bearer", "expires_in": 3600})
	}
}
