// Package login gives the Databricks backends one logged-in SDK client for
// each profile, and the rules for principals and errors that they share.
package login

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/databricks/databricks-sdk-go/client"
	"github.com/databricks/databricks-sdk-go/config"
	"github.com/databricks/databricks-sdk-go/httpclient"
	"github.com/databricks/databricks-sdk-go/logger"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/wire"
)

const (
	loginTimeout = 15 * time.Second
	// never stands in for the SDK's timeouts: the transport has its own.
	never = 24 * time.Hour
)

// The SDK's logger is global, and its warnings can quote a configuration.
var silence = sync.OnceFunc(func() { logger.DefaultLogger = &logger.SimpleLogger{Level: logger.LevelError + 1} })

// A Pool logs in once for each profile, and paces each host as one. The zero
// Pool is ready.
type Pool struct {
	clients    wire.Memo[identity, *Client]
	transports wire.Memo[string, *wire.Transport]
	// workspaces holds the first workspace id that a login stated for each host.
	workspaces wire.Memo[string, string]
}

type identity struct{ profile, host, secrets string }

// A Client is one login to one workspace.
type Client struct {
	// SDK signs and sends the requests of Send and Fetch.
	SDK *client.DatabricksClient
	// Host is the base URL.
	Host string
	// Self lists the caller, then the groups that the workspace reports for
	// it, as Fold spells them. Nested groups may be missing.
	Self []string

	secrets []string
}

// Open logs in, or returns the client that has already.
func (p *Pool) Open(ctx context.Context, c acl.Config) (*Client, error) {
	silence()
	cfg, err := settings(c)
	if err != nil {
		return nil, err
	}
	host, err := wire.ParseHost(cfg.Host)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source(cfg), err)
	}
	if err := wire.CheckPin(c.Pin, host); err != nil {
		return nil, err
	}
	cfg.CanonicalHostName() // takes the workspace id from an address that ends in ?o=123
	cfg.Host = host.Scheme + "://" + host.Host
	if id := cfg.WorkspaceID; id != "" {
		// A workspace's objects are told apart by host, so two would be mixed up.
		if first, _ := p.workspaces.Get(cfg.Host, func() (string, error) { return id, nil }); first != id {
			return nil, acl.Classify(acl.ErrWrongHost, fmt.Errorf("two profiles name different workspaces at %s; give each its workspace's own address, or a spec set of its own", cfg.Host))
		}
	}
	transport, _ := p.transports.Get(cfg.Host, func() (*wire.Transport, error) {
		t := wire.NewTransport(c)
		t.Class = class
		return t, nil
	})
	cfg.HTTPTransport = sealed{transport}
	return p.clients.Get(identity{c.Profile, cfg.Host, fmt.Sprint(secrets(cfg))}, func() (*Client, error) {
		return logIn(ctx, cfg, host)
	})
}

func logIn(ctx context.Context, cfg *config.Config, host *url.URL) (*Client, error) {
	c := &Client{Host: cfg.Host, secrets: secrets(cfg)}
	failed := func(err error) error {
		return fmt.Errorf("cannot log in to %s: %w; check %s", c.Host, err, source(cfg))
	}
	if err := authenticate(ctx, cfg); err != nil {
		return nil, failed(c.explainLogin(err))
	}
	var err error
	c.SDK, err = client.NewWithClient(cfg, httpclient.NewApiClient(httpclient.ClientConfig{
		AuthVisitor: cfg.Authenticate,
		Visitors: []httpclient.RequestVisitor{func(r *http.Request) error {
			r.URL.Scheme, r.URL.Host = host.Scheme, host.Host
			return nil
		}},
		Transport:          cfg.HTTPTransport,
		RetryTimeout:       never,
		HTTPTimeout:        never,
		RateLimitPerSecond: math.MaxInt32,
		ErrorMapper:        c.mapError,
		ErrorRetriable:     func(context.Context, error) bool { return false },
	}))
	if err == nil {
		err = c.identify(ctx)
	}
	if err != nil {
		// The cause's class is dropped: a 404 here is not a missing object.
		return nil, failed(errors.New(err.Error()))
	}
	return c, nil
}

// authenticate runs the SDK's login chain, which takes no context.
func authenticate(ctx context.Context, cfg *config.Config) error {
	done := make(chan error, 1)
	go func() { done <- cfg.Authenticate(&http.Request{Header: http.Header{}}) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(loginTimeout):
		return fmt.Errorf("no token after %s", loginTimeout)
	}
}

func (c *Client) identify(ctx context.Context) error {
	type user struct {
		UserName string
		Groups   []struct{ Display string }
	}
	me, err := Get(ctx, c, scimPath+"Me", func(me user) bool { return me.UserName != "" })
	if err != nil {
		return err
	}
	c.Self = []string{Principal{User, me.UserName}.String()}
	for _, g := range me.Groups {
		if g.Display != "" {
			c.Self = append(c.Self, Principal{Group, g.Display}.String())
		}
	}
	return nil
}
