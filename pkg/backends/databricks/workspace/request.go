package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/databricks/databricks-sdk-go/apierr"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

var (
	// errDisabled marks a type, or its permissions, that the workspace does not offer.
	errDisabled         = errors.New("disabled")
	errUnknownPrincipal = errors.New("unknown principal")
)

// get reads under /api/ until the reply has the expected shape.
func (b *backend) get(ctx context.Context, path string, query url.Values, shaped func(record) bool) (record, error) {
	if err := b.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer b.slots.Release(1)
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	reply, err := login.Get(ctx, b.client, "/api/"+path, shaped)
	return reply, reclassify(err)
}

func (b *backend) send(ctx context.Context, method, path string, body any) error {
	return reclassify(b.client.Send(ctx, method, "/api/"+path, body))
}

func has(field string) func(record) bool {
	return func(r record) bool { return r.text(field) != "" }
}

// pagingKeys are what a page without items may still hold.
var pagingKeys = []string{"next_page_token", "prev_page_token", "has_more", "count", "total_count", "page", "page_size", "totalResults", "startIndex", "itemsPerPage", "schemas"}

// page reads one page of a listing, where an empty array is left out.
func (b *backend) page(ctx context.Context, path string, query url.Values, array string) (record, []record, error) {
	var items []record
	reply, err := b.get(ctx, path, query, func(r record) bool {
		if items = nil; r[array] != nil {
			return json.Unmarshal(r[array], &items) == nil
		}
		return len(r) == 0 || slices.ContainsFunc(pagingKeys, func(key string) bool { return r[key] != nil })
	})
	return reply, items, err
}

var unknownPrincipal = regexp.MustCompile(`^(Principal|User or Group)\b.* does not exist`)

// reclassify corrects the refusals whose status misleads.
func reclassify(err error) error {
	var refusal *apierr.APIError
	if !errors.As(err, &refusal) {
		return err
	}
	says := func(text string) bool { return strings.Contains(refusal.Message, text) }
	plain := errors.New(err.Error())
	switch {
	case refusal.ErrorCode == "FEATURE_DISABLED", refusal.ErrorCode == "ENDPOINT_NOT_FOUND", refusal.StatusCode == http.StatusNotImplemented:
		return notOffered(err)
	case unknownPrincipal.MatchString(refusal.Message), login.UnknownPrincipal(err):
		return acl.Classify(errUnknownPrincipal, fmt.Errorf(
			"%w; correct the name, or add the principal to the workspace (a group's name is case-sensitive, and a service principal goes by its application id)", plain))
	case says("Cannot modify permissions"):
		return plain // This comes as a 500, every time.
	case says("no existing owner"):
		return fmt.Errorf("%w; give the warehouse an `owner:` first", plain)
	case isBadRequest(err) && (says("does not exist") || says("terminated or unpinned")):
		return acl.Classify(acl.ErrNotFound, plain)
	}
	return err
}

// notOffered drops the cause's class: a missing API says nothing about any object.
func notOffered(cause error) error {
	return acl.Classify(errDisabled, errors.New("this workspace does not offer it: "+cause.Error()))
}

func isBadRequest(err error) bool { return login.Status(err) == http.StatusBadRequest }
