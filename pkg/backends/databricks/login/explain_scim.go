package login

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

const deactivated = "deactivated"

// scimCollections says where each type is listed, and what to ask for.
var scimCollections = map[Type]struct{ path, nameField, attributes string }{
	User:             {"Users", "userName", "id,userName,active"},
	ServicePrincipal: {"ServicePrincipals", "applicationId", "id,applicationId,displayName,active"},
	Group:            {"Groups", "displayName", "id,displayName,members,meta"},
}

// A scimQuery without a name is for the whole collection.
type scimQuery struct {
	of   Type
	name string
}

type scimResource struct {
	ID, UserName, ApplicationID, DisplayName string
	Active                                   *bool
	Meta                                     struct{ ResourceType string }
	Members                                  []struct{ Value, Display string }
}

func (r scimResource) name(t Type) string {
	if t == User {
		return r.UserName
	}
	return r.ApplicationID
}

func (r scimResource) label(t Type) string {
	var parts []string
	if t == ServicePrincipal && r.DisplayName != "" {
		parts = append(parts, r.DisplayName)
	}
	if r.Active != nil && !*r.Active {
		parts = append(parts, deactivated)
	}
	return strings.Join(parts, ", ")
}

type scimPage struct {
	TotalResults *int
	Resources    []scimResource
}

// list reads every page. The SDK's iterator loops forever on a reply without
// startIndex, and repeats what moves between pages.
func (d *Directory) list(ctx context.Context, t Type, name string) ([]scimResource, error) {
	return d.listings.Get(scimQuery{t, name}, func() ([]scimResource, error) {
		collection := scimCollections[t]
		query := url.Values{"attributes": {collection.attributes}, "count": {"10000"}}
		if name != "" {
			query.Set("filter", collection.nameField+" eq "+strconv.Quote(name))
		}
		var all []scimResource
		for start, seen := 1, map[string]bool{}; ; {
			query.Set("startIndex", strconv.Itoa(start))
			page, err := d.page(ctx, collection.path, query)
			if err != nil {
				return nil, err
			}
			before := len(all)
			for _, r := range page.Resources {
				if !seen[r.ID] {
					seen[r.ID], all = true, append(all, r)
				}
			}
			if start += len(page.Resources); len(all) == before || (page.TotalResults != nil && start > *page.TotalResults) {
				return all, nil
			}
		}
	})
}

func (d *Directory) page(ctx context.Context, collection string, query url.Values) (page scimPage, err error) {
	headers := map[string]string{"Accept": "application/json"}
	if id := d.Client.SDK.Config.WorkspaceID; id != "" {
		headers["X-Databricks-Workspace-Id"] = id
	}
	err = d.Client.Read(ctx, func() error {
		var body []byte
		if err := d.Client.SDK.Do(ctx, http.MethodGet, "/api/2.0/preview/scim/v2/"+collection+"?"+query.Encode(), headers, nil, nil, &body); err != nil {
			return err
		}
		if page = (scimPage{}); json.Unmarshal(body, &page) != nil {
			return ErrMalformed
		}
		return nil
	})
	return page, err
}
