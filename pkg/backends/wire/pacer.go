package wire

import (
	"context"
	"math"
	"slices"
	"sort"
	"sync"
	"time"
)

const (
	// crowd is how many throttles close together show a limit, not a hiccup.
	crowd = 6
	// A probe is how long after a cut the rate is twice the one measured. It
	// hardly moves at first, so that a true measure meets few throttles.
	slowProbe, quickProbe = 18 * time.Second, 2 * time.Second
	// fewRequests is too few for a first measure to tell a limit from its burst.
	fewRequests = 64
	// A burst is the share of a second's requests that may leave at once. The
	// wide one makes up for a pause, with room for what the network bunches.
	wideBurst, narrowBurst = 0.9, 0.05
	slowestRate            = 2
)

// A pacer finds one rate limit. It holds nothing back until the service
// throttles, then cuts to the rate that the service was seen to accept, and
// probes upwards from there.
type pacer struct {
	mu sync.Mutex
	// limit is the rate measured at the last cut, and zero before the first.
	limit float64
	// held is how long requests have queued since the last cut.
	held, probe           time.Duration
	tokens, burst         float64
	cutAt, filled, resume time.Time

	// strain rises with each throttle and falls with each other reply.
	strain float64
	// refusing is the first throttle since the service last accepted a request.
	// It lapses if nobody goes on asking, as at a prompt.
	refusing, lapses time.Time
	// current is the span since the last cut, and measured the one before it.
	current, measured span
}

// A span is the time between two moments at which the service's allowance was
// used up. The first span has no start.
type span struct {
	start time.Time
	// sent holds, in order, the requests not known to have been throttled.
	sent []time.Time
	// least keeps a short outage from being measured as a limit.
	least float64
}

// rate is the lowest limit, with one second of burst, that explains the span.
func (s *span) rate() float64 {
	rate := max(s.least, slowestRate)
	if len(s.sent) == 0 {
		return rate
	}
	end := s.sent[len(s.sent)-1]
	for i, first := range s.sent {
		rate = max(rate, float64(len(s.sent)-i)/(end.Sub(first).Seconds()+1))
	}
	if !s.start.IsZero() {
		rate = max(rate, float64(len(s.sent))/max(end.Sub(s.start).Seconds(), 0.25))
	}
	return rate
}

// forget reports whether the span held the request.
func (s *span) forget(sent time.Time) bool {
	i, found := slices.BinarySearchFunc(s.sent, sent, time.Time.Compare)
	if found {
		s.sent = slices.Delete(s.sent, i, i+1)
	}
	return found
}

func (p *pacer) wait(ctx context.Context) error {
	for {
		delay := p.take()
		if err := Sleep(ctx, delay); err != nil || delay == 0 {
			return err
		}
	}
}

// take claims a turn, or says how long to wait before asking again.
func (p *pacer) take() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if p.limit == 0 {
		return 0
	}
	if now.Before(p.resume) {
		return p.resume.Sub(now)
	}
	rate, elapsed := p.rate(), now.Sub(p.filled)
	full := max(p.burst*rate, 2)
	if p.tokens, p.filled = min(p.tokens+elapsed.Seconds()*rate, full), now; p.tokens < full {
		p.held += elapsed
	}
	if p.tokens < 1 {
		return time.Duration((1-p.tokens)/rate*float64(time.Second)) + time.Millisecond
	}
	p.tokens--
	return 0
}

func (p *pacer) rate() float64 {
	if p.held == 0 {
		return p.limit
	}
	return p.limit * math.Exp2(math.Pow(p.held.Seconds()/p.probe.Seconds(), 4))
}

// sending notes a request that leaves now, and returns that time.
func (p *pacer) sending() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	p.current.sent = append(p.current.sent, now)
	return now
}

// accepted eases the strain. It takes a third of all replies being throttles
// to show a first limit, and then two throttles a second to show another.
func (p *pacer) accepted() {
	p.mu.Lock()
	defer p.mu.Unlock()
	relief := 0.5
	if p.limit > 0 {
		relief = min(relief, 2/p.limit)
	}
	p.strain, p.refusing = max(p.strain-relief, 0), time.Time{}
}

// throttled returns how long the service has accepted nothing.
func (p *pacer) throttled(sent time.Time, retryAfter time.Duration) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if p.refusing.IsZero() || sent.After(p.lapses) {
		p.refusing = now
	}
	p.lapses = now.Add(retryAfter + patience/2)
	switch {
	case p.measured.forget(sent):
		// It was in flight at the cut, and counted as accepted.
		p.limit = p.measured.rate()
	case p.current.forget(sent) && sent.After(p.cutAt):
		if p.strain++; p.strain >= crowd {
			p.cut(sent, now, retryAfter)
		}
	}
	return now.Sub(p.refusing)
}

// cut takes the service's allowance to have been used up at the time sent.
func (p *pacer) cut(sent, now time.Time, retryAfter time.Duration) {
	p.current.least, p.probe = p.rate()/2, slowProbe
	if p.limit == 0 {
		if p.burst = wideBurst; len(p.current.sent) < fewRequests {
			p.probe = quickProbe
		}
	} else if sent.Sub(p.resume) < time.Second {
		p.burst = narrowBurst // The service refused the burst itself.
	}
	n := sort.Search(len(p.current.sent), func(i int) bool { return p.current.sent[i].After(sent) })
	p.measured, p.current = p.current, span{start: sent, sent: slices.Clone(p.current.sent[n:])}
	p.measured.sent = p.measured.sent[:n]
	p.limit, p.held, p.strain = p.measured.rate(), 0, 0
	p.tokens, p.cutAt, p.filled, p.resume = 0, now, now, now.Add(retryAfter)
}
