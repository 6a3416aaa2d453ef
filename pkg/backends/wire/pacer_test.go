package wire

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"aclctl/pkg/acl"
)

const latency = 100 * time.Millisecond

// A service answers in memory, so that tests run on synctest's clock.
type service struct {
	admit      func() bool
	retryAfter string
	// refusal is how long a 429 takes.
	refusal time.Duration

	requests, throttled atomic.Int32
}

func (s *service) RoundTrip(*http.Request) (*http.Response, error) {
	s.requests.Add(1)
	if s.admit() {
		time.Sleep(latency)
		return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
	}
	s.throttled.Add(1)
	time.Sleep(s.refusal)
	return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {s.retryAfter}}, Body: http.NoBody}, nil
}

func bucket(perSecond, burst int) func() bool {
	return rate.NewLimiter(rate.Limit(perSecond), burst).Allow
}

func over(base http.RoundTripper, c acl.Config) *Transport {
	transport := NewTransport(c)
	transport.base = base
	return transport
}

func get(t *testing.T, transport *Transport) error {
	_, err := call(t.Context(), transport, http.MethodGet, "https://service.test/", "")
	return err
}

// load sends n requests through some workers, and returns the seconds taken.
func load(t *testing.T, transport *Transport, workers, n int) float64 {
	start := time.Now()
	var taken atomic.Int32
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for int(taken.Add(1)) <= n {
				if err := get(t, transport); err != nil {
					t.Error(err)
				}
			}
		})
	}
	running.Wait()
	return time.Since(start).Seconds()
}

func TestPacerFindsATokenBucket(t *testing.T) {
	for _, c := range []struct {
		rate, serial, parallel int
		// slack is the time allowed, as a multiple of the floor.
		slack     float64
		throttled int32
	}{
		{rate: 100, serial: 5, parallel: 2000, slack: 1.1, throttled: 80},
		{rate: 20, serial: 5, parallel: 400, slack: 1.15, throttled: 80},
		{rate: 100, serial: 12, parallel: 1000, slack: 1.25, throttled: 60},
		{rate: 30, serial: 0, parallel: 3000, slack: 1.05, throttled: 200},
	} {
		for _, retryAfter := range []string{"", "1"} {
			for _, refusal := range []time.Duration{0, latency} {
				t.Run(fmt.Sprintf("%d at %d a second, Retry-After %q in %s", c.parallel, c.rate, retryAfter, refusal), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						s := &service{admit: bucket(c.rate, c.rate), retryAfter: retryAfter, refusal: refusal}
						transport := over(s, acl.Config{})
						took := load(t, transport, 1, c.serial) + load(t, transport, 32, c.parallel)
						floor := float64(c.serial+c.parallel-c.rate) / float64(c.rate)
						t.Logf("%.3f of the floor, %d throttled", took/floor, s.throttled.Load())
						if took > c.slack*floor || s.throttled.Load() > c.throttled {
							t.Errorf("want at most %.2f of the floor and %d throttled", c.slack, c.throttled)
						}
					})
				})
			}
		}
	}
}

func TestPacerFollowsOtherLimits(t *testing.T) {
	for name, c := range map[string]struct {
		admit   func() func() bool
		seconds float64
	}{
		"ten seconds of burst": {func() func() bool { return bucket(100, 1000) }, 24},
		"hardly any burst":     {func() func() bool { return bucket(100, 10) }, 45},
		"counted each second":  {func() func() bool { return window(100, time.Second) }, 50},
		"counted each minute":  {func() func() bool { return window(2000, time.Minute) }, 100},
		"a limit that falls":   {func() func() bool { return switching(bucket(100, 100), bucket(50, 50)) }, 55},
		"a limit that ends":    {func() func() bool { return switching(bucket(20, 20), bucket(1e6, 1e6)) }, 40},
		"stray throttles":      {strays, 25},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &service{admit: c.admit(), retryAfter: "1", refusal: latency}
				took := load(t, over(s, acl.Config{}), 32, 3000)
				t.Logf("%.1f s, %d throttled", took, s.throttled.Load())
				if took > c.seconds || s.throttled.Load() > 450 {
					t.Errorf("want at most %.0f s and 450 throttled", c.seconds)
				}
			})
		})
	}
}

func window(allowed int, length time.Duration) func() bool {
	var mu sync.Mutex
	used := map[time.Time]int{}
	return func() bool {
		mu.Lock()
		defer mu.Unlock()
		used[time.Now().Truncate(length)]++
		return used[time.Now().Truncate(length)] <= allowed
	}
}

// switching changes from one limit to another after ten seconds.
func switching(first, second func() bool) func() bool {
	start := time.Now()
	return func() bool {
		if time.Since(start) < 10*time.Second {
			return first()
		}
		return second()
	}
}

// strays throttles a tenth of all requests, however slowly they come.
func strays() func() bool {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(1, 2))
	return func() bool {
		mu.Lock()
		defer mu.Unlock()
		return random.IntN(10) > 0
	}
}

func TestRetryAfterHoldsBackNewRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opens := time.Now().Add(20 * time.Second)
		s := &service{admit: func() bool { return !time.Now().Before(opens) }, retryAfter: "20", refusal: latency}
		transport := over(s, acl.Config{})
		var first sync.WaitGroup
		first.Go(func() { load(t, transport, 10, 10) })
		time.Sleep(time.Second)
		load(t, transport, 10, 10)
		first.Wait()
		if got := s.throttled.Load(); got != 10 {
			t.Errorf("%d requests were throttled, want only the first 10", got)
		}
	})
}

func TestClassesHaveTheirOwnPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &service{admit: bucket(5, 5), retryAfter: "1"}
		transport := over(s, acl.Config{})
		load(t, transport, 32, 50)
		s.admit, transport.Class = bucket(1e6, 1e6), func(*http.Request) string { return "other" }
		if took := load(t, transport, 32, 320); took != 1 {
			t.Errorf("ten rounds of another class took %.1f s, want 1 s", took)
		}
	})
}

func TestMaxRateCapsAllRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &service{admit: bucket(10, 2)}
		took := load(t, over(s, acl.Config{MaxRate: 10}), 32, 100)
		if took < 9.9 || took > 10.1 || s.throttled.Load() > 0 {
			t.Errorf("100 requests at 10 a second took %.1f s, and %d came too soon", took, s.throttled.Load())
		}
	})
}

func TestEndlessThrottlingEnds(t *testing.T) {
	for retryAfter, longest := range map[string]time.Duration{"": 70 * time.Second, "1": 70 * time.Second, "120": 121 * time.Second, "3600": 0, "1e30": 0} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			transport := over(&service{admit: bucket(0, 0), retryAfter: retryAfter}, acl.Config{})
			err := Retry(t.Context(), func() error { return get(t, transport) })
			if !errors.Is(err, ErrThrottled) || !errors.Is(err, acl.ErrTransient) || time.Since(start) > longest {
				t.Errorf("Retry-After %q: got %v after %s, want ErrThrottled within %s", retryAfter, err, time.Since(start), longest)
			}
		})
	}
}

func TestThrottleBeforeAnIdleTimeIsForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opens := time.Now().Add(time.Hour + 5*time.Second)
		transport := over(&service{admit: func() bool { return time.Now().After(opens) }, retryAfter: "2"}, acl.Config{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, _ = call(ctx, transport, http.MethodGet, "https://service.test/", "")
		time.Sleep(time.Hour)
		if err := get(t, transport); err != nil {
			t.Error(err)
		}
	})
}
