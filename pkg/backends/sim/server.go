// Package sim puts a simulated service on a loopback port, behind the network
// conditions that every service shares: latency, rate limits and faults.
//
// The services themselves are in the folders below. None of them imports the
// engine, a backend or a vendor SDK.
package sim

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// A Call is one request, in the service's own terms.
type Call struct {
	// Key says what is asked, without signatures or request ids, so that
	// asking the same thing twice gives the same key.
	Key   string
	Write bool
}

// A Service speaks one protocol.
type Service interface {
	http.Handler
	// Describe classifies a request without acting on it.
	Describe(r *http.Request, body []byte) Call
	// Refuse writes the service's own error reply for a 429 or a 5xx status.
	Refuse(w http.ResponseWriter, r *http.Request, status int)
}

// Conditions model the network and the service's limits. Zero means none.
type Conditions struct {
	Latency time.Duration
	// Each rate allows one second of burst.
	ReadsPerSecond, WritesPerSecond int
	// BareThrottles makes a 429 come at once, and without Retry-After.
	BareThrottles bool
}

// Hooks let a test act around each request. They may run concurrently.
type Hooks struct {
	// Before may change the service, as an outside editor would, and picks
	// the request's fault.
	Before func(Call) Fault
	// After runs once the service has acted, before the client gets the reply.
	After func(Call)
}

// Counts tallies requests. Reads and Writes include the throttled ones.
type Counts struct{ Reads, Writes, Throttled int }

// A Server is a Service on a loopback port.
type Server struct {
	URL string

	service  Service
	listener *httptest.Server

	mu            sync.Mutex
	conditions    Conditions
	reads, writes *rate.Limiter
	hooks         Hooks
	calls         []Call
	counts        Counts
	replies       map[string]*httptest.ResponseRecorder
}

// Serve starts a server. The caller closes it.
func Serve(service Service) *Server {
	s := &Server{service: service, replies: map[string]*httptest.ResponseRecorder{}}
	s.SetConditions(Conditions{})
	s.listener = httptest.NewServer(http.HandlerFunc(s.handle))
	s.URL = s.listener.URL
	return s
}

// Close stops the server once requests in flight have ended.
func (s *Server) Close() { s.listener.Close() }

// SetConditions replaces the conditions and refills the rate limits.
func (s *Server) SetConditions(c Conditions) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conditions, s.reads, s.writes = c, limiter(c.ReadsPerSecond), limiter(c.WritesPerSecond)
}

func limiter(perSecond int) *rate.Limiter {
	if perSecond == 0 {
		return rate.NewLimiter(rate.Inf, 0)
	}
	return rate.NewLimiter(rate.Limit(perSecond), perSecond)
}

// SetHooks replaces the hooks.
func (s *Server) SetHooks(h Hooks) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hooks = h
}

// Calls lists the requests since the last ResetCounts, in order of arrival.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Counts tallies the requests since the last ResetCounts.
func (s *Server) Counts() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts
}

// ResetCounts forgets the requests so far.
func (s *Server) ResetCounts() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls, s.counts = nil, Counts{}
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	call := s.service.Describe(r, body)
	conditions, hooks, allowed := s.admit(call)
	if allowed {
		time.Sleep(conditions.Latency)
		s.answer(w, r, call, hooks)
		return
	}
	if !conditions.BareThrottles {
		time.Sleep(conditions.Latency)
		w.Header().Set("Retry-After", "1")
	}
	s.service.Refuse(w, r, http.StatusTooManyRequests)
}

func (s *Server) admit(call Call) (Conditions, Hooks, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, call)
	limit, count := s.reads, &s.counts.Reads
	if call.Write {
		limit, count = s.writes, &s.counts.Writes
	}
	*count++
	allowed := limit.Allow()
	if !allowed {
		s.counts.Throttled++
	}
	return s.conditions, s.hooks, allowed
}
