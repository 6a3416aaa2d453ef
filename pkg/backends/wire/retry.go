package wire

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"aclctl/pkg/acl"
)

const (
	maxTries      = 8
	maxThrottles  = 15
	maxRetryAfter = 5 * time.Minute
)

// Retry repeats one read while it fails with acl.ErrTransient, for about six
// seconds of waiting in all.
func Retry(ctx context.Context, read func() error) error {
	for try := 0; ; try++ {
		err := read()
		if !errors.Is(err, acl.ErrTransient) || try == maxTries {
			return err
		}
		if err := Sleep(ctx, Backoff(try)); err != nil {
			return err
		}
	}
}

// Backoff is the wait after the given try, counted from zero.
func Backoff(try int) time.Duration {
	longest := 30 * time.Millisecond << min(try, 7)
	return longest/2 + rand.N(longest/2)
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

func retryAfter(h http.Header) time.Duration {
	text := h.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		return time.Duration(seconds * float64(time.Second))
	}
	if when, err := http.ParseTime(text); err == nil {
		return time.Until(when)
	}
	return 0
}
