// Package sqlapi runs single statements through Snowflake's SQL API.
package sqlapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/wire"
)

const (
	statementsPath   = "/api/v2/statements"
	statementTimeout = 10 * time.Minute
)

// A Client is one login. It is safe for concurrent use.
type Client struct {
	// Host is the base URL.
	Host string

	role       string
	credential credential
	transport  *wire.Transport
}

// New finds the connection and checks the pin. It sends nothing.
func New(c acl.Config) (*Client, error) {
	s, err := loadSettings(c)
	if err != nil {
		return nil, err
	}
	host, err := s.host()
	if err != nil {
		return nil, err
	}
	if err := wire.CheckPin(c.Pin, host); err != nil {
		return nil, err
	}
	credential, err := s.credential(c)
	if err != nil {
		return nil, err
	}
	transport := wire.NewTransport(c)
	// A 429 to one statement's poll must not slow the others.
	transport.Class = func(r *http.Request) string { return r.URL.Path }
	return &Client{Host: host.Scheme + "://" + host.Host, role: s.role(), credential: credential, transport: transport}, nil
}

// Query returns all rows of a statement that changes nothing. A result that
// lacks one of the given columns is an error.
func (c *Client) Query(ctx context.Context, sql string, columns ...string) (table *Table, err error) {
	ctx = wire.WithLabel(ctx, sql)
	err = wire.Retry(ctx, func() error {
		r, err := c.submit(ctx, sql, url.Values{"requestId": {uuid.NewString()}})
		if err != nil {
			return err
		}
		if r, err = c.await(ctx, r); err != nil {
			return err
		}
		table, err = c.collect(ctx, r, columns)
		return err
	})
	return table, err
}

// Exec runs a statement that changes something, and returns its status line, if
// any. When a reply is lost it asks again under the same request id, so that the
// statement runs only once.
func (c *Client) Exec(ctx context.Context, sql string) (status string, err error) {
	ctx = wire.WithLabel(ctx, sql)
	query := url.Values{"requestId": {uuid.NewString()}}
	err = wire.Retry(ctx, func() error {
		r, err := c.submit(ctx, sql, query)
		query.Set("retry", "true")
		if err != nil {
			return err
		}
		// A statement that has begun is seen to its end, even after Ctrl-C.
		if r, err = c.await(context.WithoutCancel(ctx), r); err == nil && len(r.Data) > 0 {
			status = strings.Join(r.Data[0], " ")
		}
		return err
	})
	return status, err
}

func (c *Client) submit(ctx context.Context, sql string, query url.Values) (*reply, error) {
	body, err := json.Marshal(struct {
		Statement string `json:"statement"`
		Timeout   int    `json:"timeout"`
		Role      string `json:"role,omitempty"`
	}{sql, int(statementTimeout.Seconds()), c.role})
	if err != nil {
		return nil, err
	}
	return c.send(ctx, http.MethodPost, "?"+query.Encode(), body)
}

// await polls a statement until it ends.
func (c *Client) await(ctx context.Context, r *reply) (*reply, error) {
	handle, deadline := r.Handle, time.Now().Add(statementTimeout+time.Minute)
	for try := 0; r.running; try++ {
		if handle == "" {
			return nil, malformed("no statement handle")
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("a statement is still running after %s; try again later", statementTimeout)
		}
		err := wire.Sleep(ctx, wire.Backoff(min(try, 5)))
		if err != nil {
			return nil, err
		}
		// To a poll, 429 means "still running", however often it comes.
		if polled, err := c.fetch(ctx, handle, ""); err == nil {
			r = polled
		} else if !errors.Is(err, wire.ErrThrottled) {
			return nil, err
		}
	}
	r.Handle = handle
	return r, nil
}

// fetch builds its URL from the handle, never from a link in a reply.
func (c *Client) fetch(ctx context.Context, handle, query string) (r *reply, err error) {
	err = wire.Retry(ctx, func() error {
		r, err = c.send(ctx, http.MethodGet, "/"+url.PathEscape(handle)+query, nil)
		return err
	})
	return r, err
}

// collect adds the partitions after the first.
func (c *Client) collect(ctx context.Context, r *reply, columns []string) (*Table, error) {
	if r.Meta == nil {
		return nil, malformed("no result")
	}
	for i := 1; i < len(r.Meta.Partitions); i++ {
		partition, err := c.fetch(ctx, r.Handle, "?partition="+strconv.Itoa(i))
		if err != nil {
			return nil, err
		}
		r.Data = append(r.Data, partition.Data...)
	}
	return r.table(columns)
}

func (c *Client) send(ctx context.Context, method, suffix string, body []byte) (*reply, error) {
	token, err := c.credential.token()
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, c.Host+statementsPath+suffix, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("X-Snowflake-Authorization-Token-Type", c.credential.tokenType)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "aclctl/1")
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	return c.decode(response.StatusCode, content, token)
}
