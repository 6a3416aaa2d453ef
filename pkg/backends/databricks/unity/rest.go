package unity

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"github.com/databricks/databricks-sdk-go/apierr"

	"aclctl/pkg/backends/databricks/login"
)

// do sends one request through the SDK's client. Its generated services are
// passed over: they have one type for each collection, and read a reply of the
// wrong shape as an empty list.
func (b *backend) do(ctx context.Context, method, path string, body, into any) error {
	headers := map[string]string{"Accept": "application/json"}
	if body != nil {
		headers["Content-Type"] = "application/json"
	}
	if id := b.client.SDK.Config.WorkspaceID; id != "" {
		headers["X-Databricks-Workspace-Id"] = id
	}
	return b.client.SDK.Do(ctx, method, path, headers, nil, body, into)
}

func (b *backend) patch(ctx context.Context, path string, body any) error {
	return b.client.Write(func() error { return b.do(ctx, http.MethodPatch, path, body, nil) })
}

// fetch runs a request that changes nothing, until it gives a sound reply.
func fetch[T any](ctx context.Context, b *backend, method, path string, body any, sound func(*T) bool) (T, error) {
	var reply T
	err := b.client.Read(ctx, func() error {
		var raw []byte
		if err := b.do(ctx, method, path, body, &raw); err != nil {
			return err
		}
		reply = *new(T)
		if json.Unmarshal(raw, &reply) != nil || !sound(&reply) {
			return login.ErrMalformed
		}
		return nil
	})
	return reply, err
}

// pages gathers the array under key from every page.
func pages[T any](ctx context.Context, b *backend, path, query, key string) ([]T, error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return nil, err
	}
	var all []T
	for used := map[string]bool{}; ; {
		var items []T
		var token string
		_, err := fetch(ctx, b, http.MethodGet, path+"?"+values.Encode(), nil, func(page *map[string]json.RawMessage) bool {
			items, token = nil, ""
			rows, next := (*page)[key], (*page)["next_page_token"]
			return (len(*page) == 0 || rows != nil || next != nil) &&
				(rows == nil || json.Unmarshal(rows, &items) == nil) &&
				(next == nil || json.Unmarshal(next, &token) == nil) && !used[token]
		})
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		// A page can be empty and still carry a token.
		if token == "" {
			return all, nil
		}
		used[token] = true
		values.Set("page_token", token)
	}
}

// An item is what matters of an object, of any kind, in a listing or alone.
type item struct {
	Name        string `json:"name"`
	FullName    string `json:"full_name"`
	Owner       string `json:"owner"`
	TableType   string `json:"table_type"`
	CatalogType string `json:"catalog_type"`
	MetastoreID string `json:"metastore_id"`
}

func (b *backend) getItem(ctx context.Context, path string) (item, error) {
	return fetch(ctx, b, http.MethodGet, path, nil, func(i *item) bool { return *i != item{} })
}

// status is the HTTP status of a refusal, and zero for any other error.
func status(err error) int {
	var refusal *apierr.APIError
	if errors.As(err, &refusal) {
		return refusal.StatusCode
	}
	return 0
}

// unavailable reports whether the workspace lacks the route or the feature.
func unavailable(err error) bool {
	return status(err) == http.StatusNotFound || status(err) == http.StatusNotImplemented
}
