package unity

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"aclctl/pkg/backends/databricks/login"
)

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
		_, err := login.Get(ctx, b.client, path+"?"+values.Encode(), func(page map[string]json.RawMessage) bool {
			items, token = nil, ""
			rows, next := page[key], page["next_page_token"]
			return (len(page) == 0 || rows != nil || next != nil) &&
				(rows == nil || json.Unmarshal(rows, &items) == nil) &&
				(next == nil || json.Unmarshal(next, &token) == nil) && !used[token]
		})
		if len(used) > 0 && login.Status(err) != 0 {
			// The class is dropped: a lost page is neither an absence nor a feature that is off.
			return nil, errors.New("a later page failed: " + err.Error())
		}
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
	return login.Get(ctx, b.client, path, func(i item) bool { return i != item{} })
}

// unavailable reports whether the workspace lacks the route or the feature.
func unavailable(err error) bool {
	return login.Status(err) == http.StatusNotFound || login.Status(err) == http.StatusNotImplemented
}
