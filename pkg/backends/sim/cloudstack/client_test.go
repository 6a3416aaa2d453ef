package cloudstack

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"aclctl/pkg/backends/sim"
)

type client struct {
	*Service
	t       *testing.T
	server  *sim.Server
	account string
	method  string
}

// start serves a new service five minutes before the signing vectors expire.
func start(t *testing.T) *client {
	s := New()
	s.now = func() time.Time { return time.Date(2030, 1, 2, 2, 59, 5, 0, time.UTC) }
	server := sim.Serve(s)
	t.Cleanup(server.Close)
	return &client{s, t, server, "admin", http.MethodPost}
}

// raw sends a form as it is.
func (c *client) raw(form url.Values) (int, string) {
	c.t.Helper()
	target, body := c.Env(c.server.URL)["CLOUDSTACK_API_URL"], form.Encode()
	if c.method == http.MethodGet {
		target, body = target+"?"+body, ""
	}
	request, err := http.NewRequest(c.method, target, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	return response.StatusCode, string(data)
}

// parse reads "name=value&..." with nothing escaped.
func parse(pairs string) url.Values {
	form := url.Values{}
	for pair := range strings.SplitSeq(pairs, "&") {
		name, value, _ := strings.Cut(pair, "=")
		form.Set(name, value)
	}
	return form
}

// want signs "command&name=value&..." and checks the reply's status and text.
func (c *client) want(status int, call string, parts ...string) string {
	c.t.Helper()
	env := c.EnvFor(c.server.URL, c.account)
	form := parse("response=json&signatureVersion=3&expires=2030-01-02T03:04:05+0000&apiKey=" + env["CLOUDSTACK_API_KEY"] + "&command=" + call)
	form.Set("signature", sign(form, env["CLOUDSTACK_SECRET_KEY"]))
	got, body := c.raw(form)
	if got != status {
		c.t.Errorf("%.200s: status %d, want %d: %s", call, got, status, body)
	}
	for _, part := range parts {
		if !strings.Contains(body, part) {
			c.t.Errorf("%.200s: no %s in %s", call, part, body)
		}
	}
	return body
}

// wantList checks one field of each item that a list command gives.
func (c *client) wantList(call, field, want string) {
	c.t.Helper()
	var envelope map[string]struct{ Role, RolePermission, User, Account, API []map[string]any }
	if err := json.Unmarshal([]byte(c.want(200, call)), &envelope); err != nil {
		c.t.Fatal(err)
	}
	var got []string
	for _, body := range envelope {
		for _, items := range [][]map[string]any{body.Role, body.RolePermission, body.User, body.Account, body.API} {
			got = append(got, convert(items, func(item map[string]any) string { return item[field].(string) })...)
		}
	}
	equal(c.t, strings.Join(got, ","), want)
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// brief writes a list as "+allowed -denied".
func brief(rules []Rule) string {
	signs := map[string]string{"allow": "+", "deny": "-"}
	return strings.Join(convert(rules, func(r Rule) string { return signs[r.Permission] + r.Pattern }), " ")
}
