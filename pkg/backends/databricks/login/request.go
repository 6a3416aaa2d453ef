package login

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/databricks/databricks-sdk-go/apierr"

	"aclctl/pkg/backends/wire"
)

// do sends one request through the SDK's client. Its generated services are
// passed over: they have one type for each collection, escape no names, and
// read a reply of the wrong shape as an empty list.
func (c *Client) do(ctx context.Context, method, path string, body any, into *[]byte) error {
	headers := map[string]string{"Accept": "application/json"}
	if body != nil {
		headers["Content-Type"] = "application/json"
	}
	if id := c.SDK.Config.WorkspaceID; id != "" {
		headers["X-Databricks-Workspace-Id"] = id
	}
	return c.explain(c.SDK.Do(ctx, method, path, headers, nil, body, into))
}

// Send makes a request that changes something, once.
func (c *Client) Send(ctx context.Context, method, path string, body any) error {
	return c.do(ctx, method, path, body, new([]byte))
}

// Fetch makes a request that changes nothing, until it gives a sound reply.
func Fetch[T any](ctx context.Context, c *Client, method, path string, body any, sound func(T) bool) (T, error) {
	var reply T
	err := wire.Retry(ctx, func() error {
		var raw []byte
		if err := c.do(ctx, method, path, body, &raw); err != nil {
			return err
		}
		reply = *new(T)
		if json.Unmarshal(raw, &reply) != nil || !sound(reply) {
			return ErrMalformed
		}
		return nil
	})
	return reply, err
}

// Get is Fetch for a path that may end in a query.
func Get[T any](ctx context.Context, c *Client, path string, sound func(T) bool) (T, error) {
	return Fetch(ctx, c, http.MethodGet, path, nil, sound)
}

// Status is the HTTP status of a refusal, and zero for any other error.
func Status(err error) int {
	var refusal *apierr.APIError
	if errors.As(err, &refusal) {
		return refusal.StatusCode
	}
	return 0
}
