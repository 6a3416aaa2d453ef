package snowflake

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/youmark/pkcs8"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/sqlapi"
)

func (a *account) login(changes map[string]string) error {
	env := a.Env(a.server.URL)
	maps.Copy(env, changes)
	_, err := Driver().Open(a.t.Context(), acl.Config{Env: env})
	return err
}

func TestCredentials(t *testing.T) {
	a := newAccount(t)
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	a.SetPublicKey(a.Admin, &key.PublicKey)
	encrypted := string(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: must(pkcs8.MarshalPrivateKey(key, []byte("dummy"), nil))}))
	keyPair := func(account, passphrase string) map[string]string {
		return map[string]string{"SNOWFLAKE_AUTHENTICATOR": "", "SNOWFLAKE_ACCOUNT": account, "SNOWFLAKE_PRIVATE_KEY_RAW": encrypted, "PRIVATE_KEY_PASSPHRASE": passphrase}
	}
	for i, changes := range []map[string]string{
		{"SNOWFLAKE_AUTHENTICATOR": "oauth", "SNOWFLAKE_TOKEN": a.Admin.OAuthToken + "\n", "SNOWFLAKE_ROLE": "securityadmin"},
		{"SNOWFLAKE_TOKEN": "", "SNOWFLAKE_PASSWORD": a.Admin.Token},
		keyPair("larkspur.retail", "dummy"),
		keyPair("xy12345.us-east-1", "dummy"),
	} {
		if err := a.login(changes); err != nil {
			t.Errorf("login %d: %v", i, err)
		}
	}
	says(t, a.login(keyPair("xy12345", "wrong")), "PRIVATE_KEY_PASSPHRASE")
	says(t, a.login(map[string]string{"SNOWFLAKE_AUTHENTICATOR": "", "SNOWFLAKE_TOKEN": "", "SNOWFLAKE_PASSWORD": "x"}), "no password login")
	if err := a.login(map[string]string{"SNOWFLAKE_TOKEN": ""}); err == nil || errors.Is(err, acl.ErrUnconfigured) {
		t.Errorf("half set: %v", err)
	}
	if _, err := Driver().Open(t.Context(), acl.Config{Home: t.TempDir()}); !errors.Is(err, acl.ErrUnconfigured) {
		t.Errorf("nothing set: %v", err)
	}
}

func TestProfileIgnoresTheEnvironment(t *testing.T) {
	a, other := newAccount(t), newAccount(t)
	dir := t.TempDir()
	save := func(content string) {
		must(0, os.WriteFile(filepath.Join(dir, "connections.toml"), []byte(content), 0o600))
	}
	env := other.Env(other.server.URL)
	env["SNOWFLAKE_HOME"], env["SNOWFLAKE_CONNECTIONS_PROD_HOST"], env["SNOWFLAKE_TOKEN"] = dir, other.server.URL, "dummy-other"
	save(fmt.Sprintf("\ufeff[prod]\r\nhost = '127.0.0.1'\r\nprotocol = 'http'\r\nport = %s\r\ntoken = %q\r\n", a.Env(a.server.URL)["SNOWFLAKE_PORT"], a.Admin.Token))
	session := must(Driver().Open(t.Context(), acl.Config{Env: env, Profile: "prod"})).Session()
	same(t, []string{session.Host, session.Service}, a.server.URL, "LARKSPUR-RETAIL")

	a.server.ResetCounts()
	_, err := Driver().Open(t.Context(), acl.Config{Env: env, Profile: "prod", Pin: other.server.URL})
	says(t, err, "wrong host")
	if len(a.server.Calls())+len(other.server.Calls()) > 0 {
		t.Error("a request went to the wrong host, or past the pin")
	}
	_, err = sqlapi.New(acl.Config{Env: env, Profile: "dev"})
	says(t, err, "(found: prod)")

	save("[prod]\ntoken = dummysecret\n")
	_, err = sqlapi.New(acl.Config{Env: env, Profile: "prod"})
	if says(t, err, "connections.toml:2:"); strings.Contains(fmt.Sprint(err), "dummysecret") {
		t.Errorf("the error shows the secret: %v", err)
	}
}

func TestEchoedTokenStaysSecret(t *testing.T) {
	const token = "dummy-Zq81xKp0vLm3Tt7Ye2"
	for _, status := range []int{400, 401, 403, 422} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"code":"390303","message":"bad token %s, or ...%s"}`, token, token[6:16])
		}))
		var log bytes.Buffer
		_, err := Driver().Open(t.Context(), acl.Config{Env: map[string]string{"SNOWFLAKE_HOST": server.URL, "SNOWFLAKE_TOKEN": token}, Debug: &log})
		server.Close()
		if says(t, err, "390303"); strings.Contains(fmt.Sprint(err, &log), token[6:12]) {
			t.Errorf("%d shows the token: %v\n%s", status, err, &log)
		}
	}
}
