package wire

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"aclctl/pkg/acl"
)

const (
	maxTries = 8
	// patience outlasts a limit that is counted by the minute.
	patience      = 65 * time.Second
	maxRetryAfter = 5 * time.Minute
	// maxOutageWait bounds the Retry-After of a 503, which each try waits anew.
	maxOutageWait = 15 * time.Second
)

// ErrThrottled ends a request once the service has answered only 429 for over a
// minute, or asks for a wait that is too long. The request did not run. It is
// acl.ErrTransient, but Retry does not repeat it.
var ErrThrottled = acl.Classify(acl.ErrTransient, errors.New("keeps throttling requests (429); try again later, or lower --max-rate"))

// Retry repeats one read while it fails with acl.ErrTransient, for about six
// seconds of waiting in all.
func Retry(ctx context.Context, read func() error) error {
	for try := 0; ; try++ {
		err := read()
		if !errors.Is(err, acl.ErrTransient) || errors.Is(err, ErrThrottled) || try == maxTries {
			return err
		}
		if err := Sleep(ctx, backoff(ctx, try)); err != nil {
			return err
		}
	}
}

// Backoff is the wait after the given try, counted from zero.
func Backoff(try int) time.Duration {
	longest := 30 * time.Millisecond << min(try, 7)
	return longest/2 + rand.N(longest/2)
}

type backoffKey struct{}

// WithBackoff caps the wait before a failed or throttled request goes again,
// so that a test need not sleep. Retry-After still holds.
func WithBackoff(ctx context.Context, longest time.Duration) context.Context {
	return context.WithValue(ctx, backoffKey{}, longest)
}

func backoff(ctx context.Context, try int) time.Duration {
	if longest, ok := ctx.Value(backoffKey{}).(time.Duration); ok {
		return min(Backoff(try), longest)
	}
	return Backoff(try)
}

// Sleep waits, unless the context ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// retryAfter reads a date by the service's clock, which may differ from ours.
func retryAfter(h http.Header) time.Duration {
	text := h.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, math.MaxInt32) * float64(time.Second))
	}
	when, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(h.Get("Date")); err == nil {
		return when.Sub(now)
	}
	return time.Until(when)
}
