package login_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
	"aclctl/pkg/backends/sim"
	"aclctl/pkg/backends/sim/databricks"
)

const ann = "ann@example.com"

type workspace struct {
	*databricks.Host
	*sim.Server
}

func newWorkspace(t *testing.T) workspace {
	host := databricks.Demo()
	server := sim.Serve(host)
	t.Cleanup(server.Close)
	return workspace{host, server}
}

func (w workspace) profile(name, principal string) string {
	return fmt.Sprintf("[%s]\nhost = %s\ntoken = %s\nauth_type = pat\n", name, w.URL, w.Token(principal))
}

func oauthEnv(url, secret string) map[string]string {
	return map[string]string{
		"DATABRICKS_HOST": url, "DATABRICKS_AUTH_TYPE": "oauth-m2m",
		"DATABRICKS_CLIENT_ID": databricks.DemoLoader, "DATABRICKS_CLIENT_SECRET": secret,
	}
}

func homeWith(t *testing.T, profiles string) string {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, ".databrickscfg"), []byte(profiles), 0o600); err != nil {
		t.Fatal(err)
	}
	return home
}

func open(t *testing.T, c acl.Config) *login.Client {
	t.Helper()
	client, err := new(login.Pool).Open(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func refused(t *testing.T, c acl.Config, texts ...string) error {
	t.Helper()
	_, err := new(login.Pool).Open(t.Context(), c)
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Fatalf("got %v, want an error with %q", err, text)
		}
	}
	return err
}

func TestTokenLoginLearnsTheCallerInOneRequest(t *testing.T) {
	w := newWorkspace(t)
	env := w.EnvFor(w.URL+"/browse/?o=123", ann)
	env["DATABRICKS_TOKEN"] += "\r\n"
	pool := new(login.Pool)
	for range 2 {
		client, err := pool.Open(t.Context(), acl.Config{Env: env})
		if err != nil {
			t.Fatal(err)
		}
		if client.Host != w.URL || client.SDK.Config.WorkspaceID != "123" || !slices.Equal(client.Self, []string{ann, "users", "analysts"}) {
			t.Errorf("logged in to %s (%s) as %q", client.Host, client.SDK.Config.WorkspaceID, client.Self)
		}
	}
	if calls := w.Calls(); len(calls) != 1 {
		t.Errorf("two backends logged in with %v", calls)
	}
}

func TestOAuthLogin(t *testing.T) {
	w := newWorkspace(t)
	if self := open(t, acl.Config{Env: oauthEnv(w.URL, w.ClientSecret(databricks.DemoLoader))}).Self; self[0] != databricks.DemoLoader {
		t.Errorf("logged in as %q", self)
	}
	_ = refused(t, acl.Config{Env: oauthEnv(w.URL, "dummy-wrong")}, "invalid_client", "DATABRICKS_CLIENT_SECRET")
}

func TestProfileSuppliesBothHostAndCredentials(t *testing.T) {
	prod, other := newWorkspace(t), newWorkspace(t)
	profiles := other.profile("DEFAULT", "ben@example.com") + prod.profile("prod", ann)
	byVariable := other.Env(other.URL)
	byVariable["DATABRICKS_CONFIG_PROFILE"] = "prod"
	for name, c := range map[string]acl.Config{
		"named by the spec":    {Profile: "prod", Env: other.Env(other.URL), Home: homeWith(t, profiles)},
		"beside OAuth":         {Profile: "prod", Env: oauthEnv(other.URL, "dummy"), Home: homeWith(t, profiles)},
		"named by a variable":  {Env: byVariable, Home: homeWith(t, profiles)},
		"the default":          {Home: homeWith(t, prod.profile("DEFAULT", ann))},
		"in another file":      {Profile: "prod", Env: map[string]string{"DATABRICKS_CONFIG_FILE": filepath.Join(homeWith(t, profiles), ".databrickscfg")}},
		"saved with BOM, CRLF": {Profile: "prod", Home: homeWith(t, "\ufeff"+strings.ReplaceAll(profiles, "\n", "\r\n"))},
	} {
		if client := open(t, c); client.Host != prod.URL || client.Self[0] != ann {
			t.Errorf("%s: logged in to %s as %q", name, client.Host, client.Self)
		}
	}
	if calls := other.Calls(); len(calls) > 0 {
		t.Errorf("the environment's host got %v", calls)
	}
}

func TestTwoWorkspacesOnOneHostAreNotMixedUp(t *testing.T) {
	w := newWorkspace(t)
	home := homeWith(t, w.profile("one", ann)+"\nworkspace_id = 1\n"+w.profile("plain", ann)+w.profile("two", ann)+"\nworkspace_id = 2\n")
	var pool login.Pool
	for _, profile := range []string{"one", "plain", "two"} {
		if _, err := pool.Open(t.Context(), acl.Config{Profile: profile, Home: home}); errors.Is(err, acl.ErrWrongHost) != (profile == "two") {
			t.Errorf("%s: %v", profile, err)
		}
	}
}

func TestEnvironmentBeatsTheDefaultProfile(t *testing.T) {
	w, other := newWorkspace(t), newWorkspace(t)
	if client := open(t, acl.Config{Env: w.Env(w.URL), Home: homeWith(t, other.profile("DEFAULT", ann))}); client.Host != w.URL {
		t.Errorf("logged in to %s", client.Host)
	}
}

func TestBadSettingsStopBeforeAnyRequest(t *testing.T) {
	w, other := newWorkspace(t), newWorkspace(t)
	token := w.Token(databricks.Admin)
	t.Setenv("DATABRICKS_HOST", w.URL)
	t.Setenv("DATABRICKS_TOKEN", token)
	for name, c := range map[string]struct {
		acl.Config
		want  string
		class error
	}{
		"nothing but the process's own variables": {acl.Config{Home: t.TempDir()}, "set DATABRICKS_HOST", acl.ErrUnconfigured},

		"no host":         {acl.Config{Env: map[string]string{"DATABRICKS_TOKEN": token, "DATABRICKS_AUTH_TYPE": "pat"}}, "but no host", nil},
		"no token":        {acl.Config{Env: map[string]string{"DATABRICKS_HOST": w.URL, "DATABRICKS_AUTH_TYPE": "pat"}}, "DATABRICKS_TOKEN", nil},
		"no secret":       {acl.Config{Env: oauthEnv(w.URL, "")}, "DATABRICKS_CLIENT_SECRET", nil},
		"another host":    {acl.Config{Env: w.Env(w.URL), Pin: other.URL}, "pinned to " + other.URL, acl.ErrWrongHost},
		"no profile file": {acl.Config{Profile: "prod", Env: w.Env(w.URL), Home: t.TempDir()}, `profile "prod"`, nil},
		"unknown profile": {acl.Config{Profile: "prd", Env: w.Env(w.URL), Home: homeWith(t, w.profile("prod", ann))}, "no prd profile", nil},
		"profile without a host": {
			acl.Config{Profile: "prod", Env: w.Env(w.URL), Home: homeWith(t, "[prod]\nauth_type = pat\ntoken = "+token)}, "no host for profile", nil},
		"profile without a token": {
			acl.Config{Profile: "prod", Env: w.Env(w.URL), Home: homeWith(t, "[prod]\nauth_type = pat\nhost = "+w.URL)}, "incomplete", nil},
		"token on a line of its own": {acl.Config{Profile: "prod", Home: homeWith(t, "[prod]\n"+token+"\n")}, "not a valid profile file", nil},
	} {
		t.Run(name, func(t *testing.T) {
			err := refused(t, c.Config, c.want)
			if strings.Contains(err.Error(), token) || (c.class != nil && !errors.Is(err, c.class)) || (c.class == nil && errors.Is(err, acl.ErrUnconfigured)) {
				t.Errorf("got %v, want the class %v and no token", err, c.class)
			}
		})
	}
	if calls := slices.Concat(w.Calls(), other.Calls()); len(calls) > 0 {
		t.Errorf("sent %v", calls)
	}
}

func TestUnreachableHostIsNotTriedAgain(t *testing.T) {
	w := newWorkspace(t)
	w.Close()
	for most, env := range map[int]map[string]string{1: w.Env(w.URL), 2: oauthEnv(w.URL, "dummy")} {
		var log strings.Builder
		_ = refused(t, acl.Config{Env: env, Debug: &log}, "cannot reach", "check DATABRICKS_HOST")
		if strings.Count(log.String(), "\n") > most {
			t.Errorf("more than %d requests:\n%s", most, &log)
		}
	}
}

func TestLoginOutlastsAHiccup(t *testing.T) {
	w := newWorkspace(t)
	for _, fault := range []sim.Fault{sim.Throttle, sim.Unavailable, sim.GatewayTimeout, sim.Reset, sim.HTMLPage, sim.HTMLSuccess} {
		w.ResetCounts()
		w.SetHooks(sim.Hooks{Before: func(sim.Call) sim.Fault {
			if w.Counts().Reads == 1 {
				return fault
			}
			return sim.None
		}})
		if self := open(t, acl.Config{Env: w.Env(w.URL)}).Self; self[0] != databricks.Admin {
			t.Errorf("after fault %d: logged in as %q", fault, self)
		}
	}
}

func TestSecretsStayOutOfErrorsAndTheDebugLog(t *testing.T) {
	const secret = "dummy-secret-to-hide"
	host := databricks.Demo()
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, ".well-known") {
			host.ServeHTTP(w, r)
			return
		}
		_, password, _ := r.BasicAuth()
		databricks.Errorf(http.StatusUnauthorized, "UNAUTHENTICATED", "Refused %s", password+strings.TrimPrefix(r.Header.Get("Authorization"), "Basic")).Write(w)
	}))
	defer echo.Close()
	byToken := map[string]string{"DATABRICKS_HOST": echo.URL, "DATABRICKS_TOKEN": secret, "DATABRICKS_AUTH_TYPE": "pat"}
	unknownType := map[string]string{"DATABRICKS_HOST": echo.URL, "DATABRICKS_TOKEN": secret, "DATABRICKS_AUTH_TYPE": "path"}
	encoded := &http.Request{Header: http.Header{}}
	encoded.SetBasicAuth(databricks.DemoLoader, secret)
	for _, env := range []map[string]string{byToken, unknownType, oauthEnv(echo.URL, secret)} {
		var log strings.Builder
		said := refused(t, acl.Config{Env: env, Debug: &log}, "cannot log in").Error() + log.String()
		if strings.Contains(said, secret) || strings.Contains(said, strings.TrimPrefix(encoded.Header.Get("Authorization"), "Basic ")) || log.Len() == 0 {
			t.Errorf("%s: %s", env["DATABRICKS_AUTH_TYPE"], said)
		}
	}
}
