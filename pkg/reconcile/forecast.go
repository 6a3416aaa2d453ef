package reconcile

import (
	"context"
	"slices"
	"sync"
	"time"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
	"aclctl/pkg/reconcile/query"
)

// These bound what the notices may cost on one service, however large the plan.
const (
	forecastQuestions = 32
	// forecastRound leaves questions for what the first answers give rise to.
	forecastRound = 12
	forecastTime  = 2 * time.Second
)

// Forecast gives the notices about changes that will not do what they seem to:
// a revoke of what stays inherited, and a grant that cannot be used. It never
// fails: a change that it cannot read enough about gets no notice.
func (e *Engine) Forecast(ctx context.Context, p *plan.Plan) acl.Findings {
	ctx, cancel := context.WithTimeout(ctx, forecastTime)
	defer cancel()
	services := map[[2]string][]*plan.Item{}
	for _, it := range p.Items {
		key := [2]string{it.Backend, it.Service.Service}
		services[key] = append(services[key], it)
	}
	found := make(chan acl.Findings, len(services))
	for _, items := range services {
		go func() { found <- e.forecast(ctx, items) }()
	}
	var notices acl.Findings
	for range services {
		notices = append(notices, <-found...)
	}
	return notices.Sorted()
}

func (e *Engine) forecast(ctx context.Context, items []*plan.Item) acl.Findings {
	if !slices.ContainsFunc(items, func(it *plan.Item) bool { return len(it.Changes) > 0 }) {
		return nil
	}
	q, err := e.inquire(e.connections[items[0].Service.Login])
	if err != nil {
		return nil
	}
	f := query.NewForecast(items, q.ledger != nil)
	for left := forecastQuestions; ; {
		questions := f.Settle(min(left, forecastRound))
		if len(questions) == 0 {
			return f.Notices()
		}
		left -= len(questions)
		for i, add := range q.answer(ctx, questions) {
			if add != nil {
				add(f.World)
				f.Answered(questions[i])
			}
		}
	}
}

// answer gives, for each question, what adds its answer to a world, or nil. It
// does not wait for a request that is still in flight when the context ends.
func (q *inquiry) answer(ctx context.Context, questions []query.Question) []func(*query.World) {
	answers := make([]func(*query.World), len(questions))
	var mu sync.Mutex
	done := make(chan struct{})
	go func() {
		defer close(done)
		each(len(questions), func(i int) {
			add, err := q.answerOne(ctx, questions[i])
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				answers[i] = add
			}
		})
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
	mu.Lock()
	defer mu.Unlock()
	return slices.Clone(answers)
}

func (q *inquiry) answerOne(ctx context.Context, question query.Question) (func(*query.World), error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if question.Principal == "" {
		part := q.listOf(acl.Object{Ref: question.Ref, ID: question.ID}).Part
		part.WithOwner = question.WithOwner
		// This read does not count towards giving up on the service.
		seen, err := q.c.Read(ctx, part)
		return func(w *query.World) { w.AddList(part, seen) }, err
	}
	groups, err := q.explainer.Groups(ctx, question.Principal)
	return func(w *query.World) { w.AddGroups(question.Principal, groups) }, err
}
