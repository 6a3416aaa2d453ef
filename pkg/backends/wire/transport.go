// Package wire is the HTTP conduct that all backends share: where credentials
// may go, how fast requests are sent, and what is tried again.
package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/time/rate"

	"aclctl/pkg/acl"
)

const (
	// A statement may take 50 s before its service answers "still running".
	requestTimeout = 90 * time.Second
	// firstReplyTimeout is for a host that has not answered anything yet.
	firstReplyTimeout = 10 * time.Second
	dialTimeout       = 4 * time.Second
	maxReplyBytes     = 512 << 20
)

// A Transport is an http.RoundTripper that paces requests, resends throttled
// ones, follows no redirect and lets a request in flight outlive its context.
// It reads each reply whole. Its errors hold no URL, and those worth another
// try are acl.ErrTransient.
type Transport struct {
	// Class names the rate limit that a request counts against.
	Class func(*http.Request) string

	base  http.RoundTripper
	limit *rate.Limiter
	debug io.Writer

	pacers Memo[string, *pacer]
	// reached tells a service that hiccups from an address that never answered.
	reached atomic.Bool
	logging sync.Mutex
}

// NewTransport makes a transport with one rate limit for all requests.
func NewTransport(c acl.Config) *Transport {
	limit := rate.NewLimiter(rate.Inf, 1)
	if c.MaxRate > 0 {
		limit.SetLimit(rate.Limit(c.MaxRate))
	}
	return &Transport{
		Class: func(*http.Request) string { return "" },
		base: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
			TLSHandshakeTimeout: 2 * dialTimeout,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 128,
			IdleConnTimeout:     30 * time.Second,
		},
		limit: limit,
		debug: c.Debug,
	}
}

type labelKey struct{}

// WithLabel says what a request does, for the debug log, where its path does not.
func WithLabel(ctx context.Context, label string) context.Context {
	return context.WithValue(ctx, labelKey{}, label)
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := checkScheme(r.URL); err != nil {
		return nil, err
	}
	body, err := readBody(r)
	if err != nil {
		return nil, err
	}
	pace, _ := t.pacers.Get(t.Class(r), func() (*pacer, error) { return &pacer{}, nil })
	for try := 0; ; try++ {
		if err := pace.wait(r.Context()); err != nil {
			return nil, err
		}
		if err := t.limit.Wait(r.Context()); err != nil {
			return nil, err
		}
		sent := pace.sending()
		reply, err := t.send(r, body)
		t.log(r, reply, err, time.Since(sent))
		if err != nil {
			return nil, err
		}
		after := retryAfter(reply.Header)
		if reply.StatusCode == http.StatusServiceUnavailable {
			// The request may have run, so the caller decides whether it goes again.
			_ = Sleep(r.Context(), min(after, maxOutageWait))
		}
		if reply.StatusCode != http.StatusTooManyRequests {
			pace.accepted()
			return reply, nil
		}
		// A throttled request did not run, so even a write can go again.
		if after > maxRetryAfter || pace.throttled(sent, after) > patience {
			return nil, fmt.Errorf("%s %w", r.URL.Host, ErrThrottled)
		}
		if err := Sleep(r.Context(), max(after, backoff(r.Context(), try))); err != nil {
			return nil, err
		}
	}
}

func readBody(r *http.Request) ([]byte, error) {
	if r.Body == nil {
		return nil, nil
	}
	defer r.Body.Close()
	return io.ReadAll(r.Body)
}

func (t *Transport) send(r *http.Request, body []byte) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), requestTimeout)
	defer cancel()
	silence := time.AfterFunc(firstReplyTimeout, func() {
		if !t.reached.Load() {
			cancel()
		}
	})
	defer silence.Stop()
	out := r.Clone(ctx)
	out.Body, out.ContentLength, out.GetBody = http.NoBody, int64(len(body)), nil
	if len(body) > 0 {
		out.Body = io.NopCloser(bytes.NewReader(body))
	}
	reply, err := t.base.RoundTrip(out)
	if err != nil {
		return nil, t.explain(r.URL.Host, err)
	}
	defer reply.Body.Close()
	t.reached.Store(true)
	if reply.StatusCode >= 300 && reply.StatusCode < 400 {
		return nil, fmt.Errorf("%s answered with a redirect (%d), which aclctl does not follow with credentials; set the host to the service's own address", r.URL.Host, reply.StatusCode)
	}
	content, err := io.ReadAll(http.MaxBytesReader(nil, reply.Body, maxReplyBytes))
	if err != nil {
		return nil, t.explain(r.URL.Host, err)
	}
	reply.Body, reply.Request = io.NopCloser(bytes.NewReader(content)), r
	return reply, nil
}

func (t *Transport) explain(host string, err error) error {
	if errors.Is(err, context.Canceled) {
		// Only send cancels a request. Callers would take this for an interrupt.
		err = fmt.Errorf("no answer within %s", firstReplyTimeout)
	}
	dropped := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
	if !t.reached.Load() && !dropped {
		return fmt.Errorf("cannot reach %s: %w", host, err)
	}
	return acl.Classify(acl.ErrTransient, fmt.Errorf("no complete reply from %s: %w", host, err))
}

// log leaves out queries, headers and bodies, which can hold secrets.
func (t *Transport) log(r *http.Request, reply *http.Response, err error, took time.Duration) {
	if t.debug == nil {
		return
	}
	what := r.URL.Host + r.URL.EscapedPath()
	if label, ok := r.Context().Value(labelKey{}).(string); ok {
		what += fmt.Sprintf(" %q", label)
	}
	outcome := "failed"
	if err == nil {
		outcome = fmt.Sprint(reply.StatusCode)
	}
	t.logging.Lock()
	defer t.logging.Unlock()
	fmt.Fprintf(t.debug, "debug: %s %s -> %s in %s\n", r.Method, what, outcome, took.Round(time.Millisecond))
}
