package cli

import (
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// quietFor is how long a stage runs before it gets a bar.
const quietFor = 400 * time.Millisecond

// A progress shows one bar at a time, for the stages that take a while.
type progress struct {
	out io.Writer

	mu    sync.Mutex
	timer *time.Timer
	bar   *progressbar.ProgressBar
}

func (p *progress) start(stage string, total int) (advance func(int)) {
	p.clear()
	p.mu.Lock()
	defer p.mu.Unlock()
	done := 0
	var timer *time.Timer
	timer = time.AfterFunc(quietFor, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.timer == timer {
			p.bar = progressbar.NewOptions(total,
				progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription(stage), progressbar.OptionShowCount(),
				progressbar.OptionSetWidth(30), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetRenderBlankState(true),
				progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionClearOnFinish())
			_ = p.bar.Set(done)
		}
	})
	p.timer = timer
	return func(n int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if done += n; p.bar != nil {
			_ = p.bar.Set(done)
		}
	}
}

// clear takes the bar off the screen, before anything else is printed.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	p.timer, p.bar = nil, nil
}
