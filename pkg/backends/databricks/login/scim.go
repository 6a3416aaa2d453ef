package login

import (
	"context"
	"net/url"
	"strconv"
	"strings"
)

const (
	scimPath    = "/api/2.0/preview/scim/v2/"
	deactivated = "deactivated"
)

// scimCollections says where each type is listed, and what to ask for.
var scimCollections = map[Type]struct{ path, nameField, attributes string }{
	User:             {"Users", "userName", "id,userName,active"},
	ServicePrincipal: {"ServicePrincipals", "applicationId", "id,applicationId,displayName,active"},
	Group:            {"Groups", "displayName", "id,displayName"},
}

// A scimQuery without a name is for the whole collection.
type scimQuery struct {
	of   Type
	name string
	// members asks for those of each group, which is slow on a large workspace.
	members bool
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
func (d *Directory) list(ctx context.Context, q scimQuery) ([]scimResource, error) {
	return d.listings.Get(q, func() ([]scimResource, error) {
		collection := scimCollections[q.of]
		query := url.Values{"attributes": {collection.attributes}, "count": {"10000"}}
		if q.members {
			query.Set("attributes", collection.attributes+",members,meta")
		}
		if q.name != "" {
			query.Set("filter", collection.nameField+" eq "+strconv.Quote(q.name))
		}
		var all []scimResource
		for start, seen := 1, map[string]bool{}; ; {
			query.Set("startIndex", strconv.Itoa(start))
			page, err := Get(ctx, d.Client, scimPath+collection.path+"?"+query.Encode(), func(scimPage) bool { return true })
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
