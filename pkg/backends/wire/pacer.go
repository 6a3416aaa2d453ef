package wire

import (
	"context"
	"math"
	"sync"
	"time"
)

const (
	// crowd is how many throttles within a second show a limit, not a hiccup.
	crowd = 3
	// growth is the factor by which the rate rises in a second without throttles.
	growth      = 1.05
	slowestRate = 2
)

// A pacer finds one rate limit. It holds nothing back until the service
// throttles, then sends at the rate that the service was seen to accept, and
// probes slowly upwards from there.
type pacer struct {
	mu sync.Mutex
	// rate is zero until a limit shows.
	rate   float64
	tokens float64
	filled time.Time
	resume time.Time

	// since is when the measure began: the first request, or the last cut.
	since     time.Time
	accepts   int
	throttles []time.Time
}

func (p *pacer) wait(ctx context.Context) error {
	for {
		delay := p.take(time.Now())
		if err := Sleep(ctx, delay); err != nil || delay == 0 {
			return err
		}
	}
}

// take claims a turn, or says how long to wait before asking again.
func (p *pacer) take(now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.since.IsZero() {
		// A limit allows one second of burst, as if it had begun a second earlier.
		p.since = now.Add(-time.Second)
	}
	if p.rate == 0 {
		return 0
	}
	if now.Before(p.resume) {
		return p.resume.Sub(now)
	}
	elapsed := min(now.Sub(p.filled).Seconds(), 1)
	p.rate *= math.Pow(growth, elapsed)
	p.tokens, p.filled = min(p.tokens+elapsed*p.rate, p.rate), now
	if p.tokens < 1 {
		return time.Duration((1-p.tokens)/p.rate*float64(time.Second)) + time.Millisecond
	}
	p.tokens--
	return 0
}

func (p *pacer) accepted(time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.accepts++
}

func (p *pacer) throttled(sent time.Time, retryAfter time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if sent.Before(p.since) {
		return // It left before the last cut, which has answered it.
	}
	for len(p.throttles) > 0 && now.Sub(p.throttles[0]) > time.Second {
		p.throttles = p.throttles[1:]
	}
	if p.throttles = append(p.throttles, now); len(p.throttles) < crowd {
		return
	}
	seen := float64(p.accepts) / max(sent.Sub(p.since).Seconds(), 0.5)
	p.rate = max(seen, p.rate/2, slowestRate)
	p.tokens, p.filled, p.resume = 0, sent, now.Add(retryAfter)
	p.since, p.accepts, p.throttles = now, 0, nil
}
