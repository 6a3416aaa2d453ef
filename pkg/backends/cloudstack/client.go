package cloudstack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/wire"
)

// CloudStack's own statuses. An id that does not exist is a bad parameter.
const (
	statusBadParameter = 431
	statusNotAllowed   = 432
	statusInternal     = 530
	statusRefused      = 531
)

const (
	// A strict server refuses an expiry much further away.
	requestLife  = 10 * time.Minute
	longestError = 300
)

type client struct {
	credentials
	transport http.RoundTripper
}

// A refusal is the server's "no", with a text that is safe to show.
type refusal struct {
	command string
	status  int
	text    string
}

func (r *refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s failed with status %d: %s", r.command, r.status, r.text), ": ")
}

// refusalIn gives the zero refusal for any other error.
func refusalIn(err error) refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return *r
	}
	return refusal{}
}

// query sends a read until it gets an answer.
func query[Reply any](ctx context.Context, c *client, command string, params url.Values) (reply Reply, err error) {
	err = wire.Retry(ctx, func() error {
		reply, err = send[Reply](ctx, c, command, params)
		return err
	})
	return reply, err
}

// send makes one request, and decodes what its envelope holds.
func send[Reply any](ctx context.Context, c *client, command string, params url.Values) (Reply, error) {
	var none Reply
	form := c.form(command, params)
	status, body, err := c.post(wire.WithLabel(ctx, command), form)
	if err != nil {
		return none, err
	}
	if status != http.StatusOK {
		return none, c.explain(form, status, body)
	}
	var envelope map[string]*Reply
	err = json.Unmarshal(body, &envelope)
	reply := envelope[strings.ToLower(command)+"response"]
	if code, _ := failureIn(body); code != 0 {
		return none, c.explain(form, code, body)
	}
	if err != nil || reply == nil {
		return none, malformed(command)
	}
	if r, ok := any(reply).(interface{ whole() bool }); ok && !r.whole() {
		return none, malformed(command)
	}
	return *reply, nil
}

func malformed(command string) error {
	return acl.Classify(acl.ErrTransient, fmt.Errorf("the reply to %s is not what CloudStack sends; check that the URL ends in /client/api and that no proxy answers in its place", command))
}

func (c *client) form(command string, params url.Values) url.Values {
	form := url.Values{
		"command":          {command},
		"response":         {"json"},
		"apiKey":           {c.key},
		"signatureVersion": {"3"},
		"expires":          {time.Now().UTC().Add(requestLife).Format("2006-01-02T15:04:05-0700")},
	}
	maps.Copy(form, params)
	form.Set("signature", sign(form, c.secret))
	return form
}

// post serves reads too: it keeps the key out of access logs, and a URL is too
// short for a long reorder.
func (c *client) post(ctx context.Context, form url.Values) (int, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, strings.NewReader(form.Encode()))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded; charset=UTF-8")
	reply, err := c.transport.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	return reply.StatusCode, body, err
}

var errorCodeKey = regexp.MustCompile(`"errorcode"\s*:`)

// failureIn reads an error envelope, whose only key varies.
func failureIn(body []byte) (code int, text string) {
	var envelope map[string]struct {
		Code int    `json:"errorcode"`
		Text string `json:"errortext"`
	}
	// A listing can be megabytes, and is not worth decoding twice.
	if errorCodeKey.Match(body) && json.Unmarshal(body, &envelope) == nil {
		for _, failure := range envelope {
			return failure.Code, failure.Text
		}
	}
	return 0, ""
}

func (c *client) explain(form url.Values, status int, body []byte) error {
	_, text := failureIn(body)
	err := &refusal{form.Get("command"), status, scrub(cmp.Or(text, http.StatusText(status)), c.key, c.secret, form.Get("signature"))}
	switch {
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%w; check the API key, the secret key, this machine's clock and the source addresses that the account allows", err)
	case status == http.StatusNotFound:
		return fmt.Errorf("%w; check the URL, which normally ends in /client/api", err)
	case status == statusNotAllowed:
		return denied(err)
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError && status < statusInternal && status != http.StatusNotImplemented:
		return acl.Classify(acl.ErrTransient, err)
	}
	return err
}

func scrub(text string, secrets ...string) string {
	for _, secret := range secrets {
		// The server lower-cases what it signs.
		spellings := regexp.QuoteMeta(strings.ToValidUTF8(secret, "")) + "|" + regexp.QuoteMeta(url.QueryEscape(secret))
		text = regexp.MustCompile("(?i)"+spellings).ReplaceAllString(text, "[hidden]")
	}
	runes := []rune(strings.TrimSuffix(strings.Join(strings.Fields(text), " "), "."))
	if len(runes) > longestError {
		return string(runes[:longestError]) + "…"
	}
	return string(runes)
}
