package wire

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"aclctl/pkg/acl"
)

const secret = "s3cret"

func call(ctx context.Context, transport *Transport, method, url, body string) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+secret)
	reply, err := transport.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	return reply.StatusCode, reply.Body.Close()
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// A script answers with its status and header once, then with 200.
type script struct {
	status int
	header http.Header
	bodies []string
}

func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	if s.bodies = append(s.bodies, string(body)); len(s.bodies) > 1 {
		s.status, s.header = http.StatusOK, nil
	}
	return &http.Response{StatusCode: s.status, Header: s.header, Body: http.NoBody}, err
}

func TestThrottledWriteGoesAgainAfterRetryAfter(t *testing.T) {
	// The clock of synctest starts at midnight on 1 January 2000.
	for _, c := range []struct {
		retryAfter, date string
		wait             time.Duration
	}{
		{"7", "", 7 * time.Second},
		{"0.5", "", 500 * time.Millisecond},
		{"Sat, 01 Jan 2000 00:00:09 GMT", "", 9 * time.Second},
		{"Sat, 01 Jan 2000 03:00:04 GMT", "Sat, 01 Jan 2000 03:00:00 GMT", 4 * time.Second},
		{"Fri, 31 Dec 1999 00:00:00 GMT", "", 0},
		{"-3", "", 0},
		{"NaN", "", 0},
		{"soon", "", 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			s := &script{status: http.StatusTooManyRequests, header: http.Header{"Retry-After": {c.retryAfter}, "Date": {c.date}}}
			status, err := call(t.Context(), over(s, acl.Config{}), http.MethodPatch, "https://service.test/", "edit")
			if status != http.StatusOK || !slices.Equal(s.bodies, []string{"edit", "edit"}) {
				t.Errorf("Retry-After %q: got %d, %v after sending %q", c.retryAfter, status, err, s.bodies)
			}
			if waited := time.Since(start); waited < c.wait || waited > c.wait+30*time.Millisecond {
				t.Errorf("Retry-After %q: waited %s, want %s", c.retryAfter, waited, c.wait)
			}
		})
	}
}

func TestUnavailableIsAwaitedButNotResent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		s := &script{status: http.StatusServiceUnavailable, header: http.Header{"Retry-After": {"3"}}}
		status, err := call(t.Context(), over(s, acl.Config{}), http.MethodPut, "https://service.test/", "edit")
		if status != http.StatusServiceUnavailable || len(s.bodies) != 1 || time.Since(start) != 3*time.Second {
			t.Errorf("got %d, %v after %d requests and %s", status, err, len(s.bodies), time.Since(start))
		}
	})
}

func TestInterruptEndsAWaitButNotARequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), latency/2)
		defer cancel()
		if status, err := call(ctx, over(&service{admit: bucket(1, 1)}, acl.Config{}), http.MethodPut, "https://service.test/", "edit"); status != http.StatusOK {
			t.Errorf("a write in flight ended with %d, %v", status, err)
		}
		ctx, cancel = context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		s := &service{admit: bucket(0, 0), retryAfter: "60"}
		if _, err := call(ctx, over(s, acl.Config{}), http.MethodPut, "https://service.test/", "edit"); !errors.Is(err, ctx.Err()) || s.requests.Load() != 1 {
			t.Errorf("a waiting write ended with %v after %d requests", err, s.requests.Load())
		}
	})
}

func TestWriteThatMayHaveLandedIsSentOnce(t *testing.T) {
	for name, fail := range map[string]func(http.ResponseWriter){
		"no reply":     func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"half a reply": func(w http.ResponseWriter) { w.Header().Set("Content-Length", "10") },
	} {
		for _, body := range []string{"", "edit"} {
			var writes atomic.Int32
			url := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Method != http.MethodGet {
					writes.Add(1)
					fail(w)
				}
			})
			transport := NewTransport(acl.Config{})
			// net/http resends some requests by itself, on a connection that it reuses.
			if _, err := call(t.Context(), transport, http.MethodGet, url, ""); err != nil {
				t.Fatal(err)
			}
			_, err := call(t.Context(), transport, http.MethodPut, url, body)
			if !errors.Is(err, acl.ErrTransient) || writes.Load() != 1 {
				t.Errorf("%s to %q: got %v after %d writes", name, body, err, writes.Load())
			}
		}
	}
}

// silent never answers.
type silent struct{}

func (silent) RoundTrip(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestSilentHostFailsSoonUnlessItHasAnswered(t *testing.T) {
	for reached, want := range map[bool]time.Duration{false: 10 * time.Second, true: 90 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			start, transport := time.Now(), over(silent{}, acl.Config{})
			transport.reached.Store(reached)
			err := get(t, transport)
			if err == nil || errors.Is(err, acl.ErrTransient) != reached || errors.Is(err, context.Canceled) || time.Since(start) != want {
				t.Errorf("got %v after %s, want a failure after %s", err, time.Since(start), want)
			}
		})
	}
}

func TestRetryRepeatsOnlyTransientFailures(t *testing.T) {
	for _, c := range []struct {
		failure            error
		failures, wantRuns int
	}{
		{acl.ErrTransient, 3, 4},
		{acl.ErrTransient, 100, maxTries + 1},
		{acl.ErrDenied, 100, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			runs := 0
			err := Retry(t.Context(), func() error {
				if runs++; runs <= c.failures {
					return c.failure
				}
				return nil
			})
			if runs != c.wantRuns || errors.Is(err, c.failure) != (runs <= c.failures) {
				t.Errorf("%d of %v: got %v after %d runs, want %d runs", c.failures, c.failure, err, runs, c.wantRuns)
			}
		})
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	for _, status := range []int{301, 302, 303, 307, 308} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other+"?token="+secret, status) })
		reply, err := (&http.Client{Transport: NewTransport(acl.Config{})}).Get(url)
		if err == nil {
			reply.Body.Close()
			t.Fatalf("%d was no error", status)
		}
		if errors.Is(err, acl.ErrTransient) || !strings.Contains(err.Error(), "redirect") || strings.Contains(err.Error(), secret) {
			t.Errorf("%d: got %v", status, err)
		}
	}
}

func TestPlainHTTPGoesOnlyToLoopback(t *testing.T) {
	for url, allowed := range map[string]bool{
		"https://service.test": true, "http://127.0.0.1:1": true, "http://[::1]:1": true, "http://localhost:1": true,
		"http://service.test": false, "http://192.0.2.1": false, "http://localhost.test": false,
		"http://127.0.0.1.test": false, "http://127.0.0.1@service.test": false, "ftp://localhost": false,
	} {
		s := &script{status: http.StatusOK}
		_, err := call(t.Context(), over(s, acl.Config{}), http.MethodGet, url, "")
		if _, parsed := ParseHost(url); (len(s.bodies) == 1) != allowed || (err == nil) != allowed || (parsed == nil) != allowed {
			t.Errorf("%s: %d sent, %v, %v; allowed is %t", url, len(s.bodies), err, parsed, allowed)
		}
	}
}

func TestDebugAndErrorsHoldNoSecret(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/drop" {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Set-Cookie", secret)
		_, _ = io.WriteString(w, secret)
	})
	var log strings.Builder
	transport := NewTransport(acl.Config{Debug: &log})
	host := strings.TrimPrefix(url, "http://")
	_, _ = call(WithLabel(t.Context(), "list\nRoles"), transport, http.MethodPost, "http://ann:"+secret+"@"+host+"/api?key="+secret, secret)
	_, err := call(t.Context(), transport, http.MethodPost, url+"/drop?key="+secret, secret)
	for _, want := range []string{"debug: POST " + host + `/api "list\nRoles" -> 200 in `, "debug: POST " + host + "/drop -> failed in "} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("the log lacks %q:\n%s", want, &log)
		}
	}
	if err == nil || strings.Contains(log.String()+err.Error(), secret) {
		t.Errorf("got %v and the log\n%s", err, &log)
	}
}
