package sqlapi

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"aclctl/pkg/acl"
)

const oneRow = `{"statementHandle":"h","resultSetMetaData":{"numRows":1,"rowType":[{"name":"STATUS"}]},"data":[["done"]]}`

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := New(acl.Config{Env: map[string]string{"SNOWFLAKE_HOST": server.URL, "SNOWFLAKE_TOKEN": "dummy"}})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestPollingOutlastsThrottling(t *testing.T) {
	var posts, polls atomic.Int32
	c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPost:
			posts.Add(1)
			w.WriteHeader(http.StatusAccepted)
			fmt.Fprint(w, `{"code":"333334","statementHandle":"h"}`)
		case polls.Add(1) == 1:
			// The transport gives up on such a wait at once.
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			fmt.Fprint(w, oneRow)
		}
	})
	if status, err := c.Exec(t.Context(), "GRANT"); status != "done" || err != nil || posts.Load() != 1 {
		t.Errorf("got %q, %v after %d submissions", status, err, posts.Load())
	}
}

func TestUnknownStatementIsRefusedAtOnce(t *testing.T) {
	for status, body := range map[int]string{
		http.StatusUnprocessableEntity: `{"code":"001003","message":"syntax error"}`,
		http.StatusNotImplemented:      "",
		http.StatusOK:                  oneRow,
	} {
		var requests atomic.Int32
		c := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		})
		if _, err := c.Query(t.Context(), "SHOW GADGETS", "name"); !Refused(err) || !errors.Is(err, errors.ErrUnsupported) || requests.Load() != 1 {
			t.Errorf("%d: got %v after %d requests", status, err, requests.Load())
		}
	}
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"connections.toml": "[default]\r\nhost = 'http://127.0.0.1:1'\r\ntoken_file_path = '~/token'\r\n",
		"token":            "dummy\r\n",
	} {
		content, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := New(acl.Config{Home: dir, Env: map[string]string{"SNOWFLAKE_HOME": dir}})
	if err != nil {
		t.Fatal(err)
	}
	if token, _ := c.credential.token(); token != "dummy" || c.Host != "http://127.0.0.1:1" {
		t.Errorf("got token %q for %s", token, c.Host)
	}
}
