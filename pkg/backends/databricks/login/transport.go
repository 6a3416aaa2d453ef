package login

import (
	"bytes"
	"io"
	"net/http"
	"strings"
)

// sealed hides a transport's errors from the SDK, which resends any request,
// even a write, whose error has words such as "connection reset".
type sealed struct{ inner http.RoundTripper }

type transportError struct{ cause error }

func (transportError) Error() string { return "the request failed" }

func (s sealed) RoundTrip(r *http.Request) (*http.Response, error) {
	reply, err := s.inner.RoundTrip(r)
	if err == nil && reply.StatusCode < 300 {
		err = checkJSON(r.Method, reply)
	}
	if err != nil {
		return nil, transportError{err}
	}
	return reply, nil
}

// checkJSON stops a reply that the SDK would read as an empty state.
func checkJSON(method string, reply *http.Response) error {
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return err
	}
	body = bytes.TrimSpace(body)
	reply.Body = io.NopCloser(bytes.NewReader(body))
	if bytes.HasPrefix(body, []byte("{")) || (len(body) == 0 && method != http.MethodGet) {
		return nil
	}
	return ErrMalformed
}

// class tells apart the rate limits of a workspace.
func class(r *http.Request) string {
	switch path := r.URL.Path; {
	case strings.HasPrefix(path, "/api/2.0/preview/scim/"):
		return "scim"
	case strings.HasPrefix(path, "/api/2.0/secrets/"):
		return "secrets"
	case strings.HasPrefix(path, "/api/2.0/sql/statements"):
		return "sql"
	case r.Method == http.MethodGet:
		return "read"
	}
	return "write"
}
