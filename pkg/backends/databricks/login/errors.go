package login

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/databricks/databricks-sdk-go/apierr"
	"github.com/databricks/databricks-sdk-go/common"
	"github.com/databricks/databricks-sdk-go/config"

	"aclctl/pkg/acl"
)

const maxMessage = 400

// ErrMalformed is for a successful reply that is not what was asked for.
var ErrMalformed = acl.Classify(acl.ErrTransient, errors.New("the reply is not the JSON that Databricks sends; a proxy or a login page may be in the way"))

// explain gives the error of an SDK call a class of package acl. A refusal by
// the service also matches *apierr.APIError under errors.As.
func (c *Client) explain(err error) error {
	var failure transportError
	var refusal *apierr.APIError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &failure):
		return failure.cause
	case errors.As(err, &refusal):
		return classify(refusal)
	case strings.HasPrefix(err.Error(), "failed during request visitor"):
		return fmt.Errorf("cannot renew the login: %w", c.explainLogin(err))
	}
	return err
}

// UnknownPrincipal reports whether a write named a principal that does not exist.
func UnknownPrincipal(err error) bool {
	var refusal *apierr.APIError
	return errors.As(err, &refusal) &&
		(refusal.ErrorCode == "PRINCIPAL_DOES_NOT_EXIST" || strings.Contains(refusal.Message, "Could not find principal"))
}

func classify(refusal *apierr.APIError) error {
	err := fmt.Errorf("%w (%s)", refusal, strings.TrimSpace(fmt.Sprint(refusal.StatusCode, " ", refusal.ErrorCode)))
	switch status := refusal.StatusCode; {
	case status == http.StatusNotImplemented, UnknownPrincipal(refusal), refusal.ErrorCode == "ENDPOINT_NOT_FOUND":
		return err
	case status >= 500, status == http.StatusRequestTimeout,
		slices.Contains([]string{"ABORTED", "TEMPORARILY_UNAVAILABLE", "REQUEST_LIMIT_EXCEEDED"}, refusal.ErrorCode):
		return acl.Classify(acl.ErrTransient, err)
	case status == http.StatusForbidden:
		return acl.Classify(acl.ErrDenied, err)
	case strings.HasSuffix(refusal.ErrorCode, "_DOES_NOT_EXIST"), status == http.StatusNotFound:
		return acl.Classify(acl.ErrNotFound, err)
	}
	return err
}

// mapError is the SDK's own reading of a refusal, made fit to print.
func (c *Client) mapError(ctx context.Context, reply common.ResponseWrapper) error {
	err := apierr.GetAPIError(ctx, reply)
	var refusal *apierr.APIError
	if !errors.As(err, &refusal) {
		return err
	}
	if refusal.ErrorCode == "<nil>" || refusal.ErrorCode == "UNKNOWN" {
		refusal.ErrorCode = ""
	}
	if refusal.Message == "" || strings.HasPrefix(strings.TrimSpace(refusal.Message), "<") {
		refusal.Message = http.StatusText(refusal.StatusCode)
	}
	_, sent, _ := strings.Cut(reply.Response.Request.Header.Get("Authorization"), " ")
	refusal.Message, refusal.ErrorCode = c.Scrub(refusal.Message, sent), c.Scrub(refusal.ErrorCode, sent)
	return refusal
}

// Scrub makes a service's text one short line, without the login's secrets or
// the further ones given.
func (c *Client) Scrub(text string, more ...string) string {
	for _, secret := range slices.Concat(more, c.secrets) {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > maxMessage {
		text = strings.ToValidUTF8(text[:maxMessage], "") + "…"
	}
	return strings.TrimSuffix(text, ".")
}

func (c *Client) explainLogin(err error) error {
	var failure transportError
	if errors.As(err, &failure) {
		return failure.cause
	}
	if errors.Is(err, config.ErrCannotConfigureDefault) {
		return errors.New("found no credentials that work")
	}
	text, _, _ := strings.Cut(err.Error(), ". Config: ")
	return errors.New(c.Scrub(text))
}
