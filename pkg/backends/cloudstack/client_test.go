package cloudstack

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/wire"
)

func TestSignaturesAgreeWithJava(t *testing.T) {
	for want, params := range map[string]url.Values{
		"YkAXl/JMa2OmbCuZPZMmip06mFE=": {"command": {"listRoles"}, "name": {"Ops Team"}, "signatureVersion": {"3"}, "expires": {"2030-01-02T03:04:05+0000"}},
		"7kpz53Oyw7EsTL0Tu9JjP7iSc+0=": {"command": {"createRolePermission"}, "roleid": {"7"}, "rule": {"list*"}, "permission": {"allow"}, "description": {"a~b + É/c&d"}},
		"gXpU3SI+5sUZXASHpbyG2sbKTE4=": {"command": {"importRole"}, "name": {"R"}, "type": {"User"}, "rules[2].rule": {"*"}, "rules[10].rule": {"get*"}, "Zed": {""}},
	} {
		params.Set("apiKey", "Demo-Key_1")
		params.Set("response", "json")
		if got := sign(params, "Demo-Secret_2"); got != want {
			t.Errorf("%v signs as %s, want %s", params, got, want)
		}
	}
}

func TestSpelling(t *testing.T) {
	rules := Driver().Kind("role").List("rules")
	if text, err := rules.Subject("List*Zones2"); text != "List*Zones2" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
	_, err := rules.Subject("delete-volume")
	fails(t, err, nil, `holds '-'`)
	_, err = rules.Value("permit")
	fails(t, err, nil, "allow or deny")
	fails(t, rules.Note("a\tb"), nil, "control character")
	fails(t, rules.Note(strings.Repeat("é", 256)), nil, "shorten it")
	must(t, rules.Note(strings.Repeat("é", 254)+"\n"))
}

func homeWith(t *testing.T, config string) string {
	home := t.TempDir()
	must(t, os.Mkdir(filepath.Join(home, ".cmk"), 0o700))
	must(t, os.WriteFile(filepath.Join(home, ".cmk", "config"), []byte(config), 0o600))
	return home
}

func TestCredentials(t *testing.T) {
	w := newWorld(t)
	home := homeWith(t, "\ufeffprofile = lab\r\n[lab]\r\nurl = "+w.server.URL+"\r\napikey = Demo-Key_1\r\nsecretkey = Demo-Secret_2\r\n[keyless]\r\nurl = "+w.server.URL)
	wrong := w.Env(w.server.URL)
	wrong["CLOUDSTACK_SECRET_KEY"] = "wrong"
	for _, c := range []acl.Config{
		{Home: home},
		{Home: home, Profile: "lab", Env: wrong, Pin: w.server.URL},
		{Env: map[string]string{"CLOUDSTACK_ENDPOINT": w.server.URL + "/client/", "CLOUDSTACK_KEY": "Demo-Key_1\n", "CLOUDSTACK_SECRET": "Demo-Secret_2"}},
	} {
		var log strings.Builder
		c.Debug = &log
		b, err := open(t.Context(), c)
		must(t, err)
		if s := b.Session(); s.Host != w.server.URL+"/client/api" || s.Self[0] != "role:Root Admin" {
			t.Errorf("session %v", s)
		}
		if !strings.Contains(log.String(), "getUser") || strings.Contains(log.String(), "Demo-") {
			t.Errorf("debug log: %s", &log)
		}
	}
	for _, c := range []struct {
		config acl.Config
		class  error
		text   string
	}{
		{acl.Config{}, acl.ErrUnconfigured, "CLOUDSTACK_API_URL"},
		{acl.Config{Home: t.TempDir()}, acl.ErrUnconfigured, "CLOUDSTACK_API_URL"},
		{acl.Config{Home: homeWith(t, "profile = a\n[a]\nurl = "+w.server.URL)}, acl.ErrUnconfigured, "apikey"},
		{acl.Config{Home: home, Env: map[string]string{"CLOUDSTACK_API_URL": w.server.URL}}, nil, "also set CLOUDSTACK_API_KEY and CLOUDSTACK_SECRET_KEY"},
		{acl.Config{Home: home, Profile: "prod"}, nil, `no profile "prod"`},
		{acl.Config{Home: home, Profile: "keyless"}, nil, "has no apikey"},
		{acl.Config{Home: homeWith(t, "[a]\nDemo-Secret_2\n")}, nil, "not an INI file"},
		{acl.Config{Home: home, Pin: "https://other.example.com"}, nil, "wrong host"},
		{acl.Config{Env: wrong}, nil, "check the API key"},
	} {
		_, err := open(t.Context(), c.config)
		fails(t, err, c.class, c.text)
		if strings.Contains(fmt.Sprint(err), "Demo-") {
			t.Errorf("a secret is in %v", err)
		}
	}
}

func answering(t *testing.T, handler http.HandlerFunc) *client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &client{credentials{server.URL, "Demo-Key_1", "Demo-Secret_2"}, wire.NewTransport(acl.Config{})}
}

func TestAnOddReplyIsNeverAnEmptyList(t *testing.T) {
	for _, body := range []string{
		"", "null", "{}", "<html></html>", `{"other":{}}`, `{"listrolepermissionsresponse":null}`,
		`{"listrolepermissionsresponse":{"count":2}}`, `{"listrolepermissionsresponse":{"rolepermission":[{}]}}`,
		`{"listrolepermissionsresponse":{"errorcode":503}}`,
	} {
		c := answering(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
		_, err := send[ruleList](t.Context(), c, "listRolePermissions", nil)
		fails(t, err, acl.ErrTransient, "listRolePermissions")
	}
}

func TestSuccessFalseIsAFailure(t *testing.T) {
	b := backend{client: answering(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"deleterolepermissionresponse":{"success":false}}`)
	})}
	fails(t, b.edit(t.Context(), "deleteRolePermission", nil), nil, "success: false")
}

func TestErrorsAreShortAndHoldNoSecret(t *testing.T) {
	c := answering(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(statusBadParameter)
		fmt.Fprintf(w, `{"errorresponse":{"errorcode":431,"errortext":"demo-key_1 Demo-Secret_2 %s %s"}}`,
			url.QueryEscape(r.FormValue("signature")), strings.Repeat("x", 5000))
	})
	_, err := send[roleList](t.Context(), c, "listRoles", nil)
	fails(t, err, nil, "431: [hidden] [hidden] [hidden] xxx")
	if len(err.Error()) > 400 {
		t.Errorf("the error has %d bytes", len(err.Error()))
	}
}
