package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// An event is one line of a receipt after the first. Lines are only appended,
// so a killed run leaves a receipt that is true as far as it goes.
type event struct {
	// Object is an index into the first line's objects.
	Object   int        `json:"object"`
	Sending  []acl.Edit `json:"sending,omitempty"`
	Outcomes []outcome  `json:"outcomes,omitempty"`
	Refused  []acl.Edit `json:"refused,omitempty"`
}

type outcome struct {
	acl.Edit
	Outcome plan.Outcome `json:"outcome"`
}

// A File is where a receipt goes.
type File interface {
	io.Writer
	Sync() error
}

// A Receipt is the journal of an apply. It is safe for concurrent use.
type Receipt struct {
	file  File
	index map[*plan.Item]int

	mu sync.Mutex
	// broken is the first failure. A line after a torn one could not be read,
	// and a flush that failed may have dropped what it held.
	broken error
}

// NewReceipt writes and flushes each object's state before and the state intended.
func NewReceipt(file File, p *plan.Plan, now time.Time) (*Receipt, error) {
	r := &Receipt{file: file, index: map[*plan.Item]int{}}
	for i, it := range p.Changed() {
		r.index[it] = i
	}
	sealed, err := seal(receiptType, encode(p))
	if err != nil {
		return nil, err
	}
	sealed.Time = now.UTC().Format(time.RFC3339)
	if err := json.NewEncoder(file).Encode(sealed); err != nil {
		return nil, err
	}
	return r, file.Sync()
}

// Sending flushes that the edits may land.
func (r *Receipt) Sending(it *plan.Item, edits []acl.Edit) error {
	if err := r.append(event{Object: r.index[it], Sending: edits}); err != nil {
		return err
	}
	// Outside the lock, flushes that overlap share the disk's work.
	err := r.file.Sync()
	return r.unlessBroken(func() error { return err })
}

// Settled records outcomes. Rollback is right without them, so it does not flush.
func (r *Receipt) Settled(it *plan.Item, changes []plan.Change, refused []acl.Edit) error {
	e := event{Object: r.index[it], Refused: refused}
	for _, c := range changes {
		e.Outcomes = append(e.Outcomes, outcome{c.Edit, c.Outcome})
	}
	return r.append(e)
}

func (r *Receipt) append(e event) error {
	return r.unlessBroken(func() error { return json.NewEncoder(r.file).Encode(e) })
}

func (r *Receipt) unlessBroken(do func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.broken == nil {
		if err := do(); err != nil {
			r.broken = fmt.Errorf("cannot write the receipt, so no further write is made: %w", err)
		}
	}
	return r.broken
}

// ReadReceipt returns the lists that an apply began to write, without changes,
// and what it did to each.
func ReadReceipt(r io.Reader, drivers acl.Drivers) (*plan.Plan, map[*plan.Item]plan.Past, error) {
	decoder := json.NewDecoder(r)
	doc, err := open(decoder, receiptType)
	if err != nil {
		return nil, nil, err
	}
	p, err := doc.decode(drivers)
	if err != nil {
		return nil, nil, err
	}
	rest, err := io.ReadAll(io.MultiReader(decoder.Buffered(), r))
	if err != nil {
		return nil, nil, err
	}
	sent, err := readEvents(rest, p.Items)
	if err != nil {
		return nil, nil, damaged(err)
	}
	pasts := map[*plan.Item]plan.Past{}
	written := map[*plan.Service]bool{}
	for i, it := range p.Items {
		if len(sent[i]) > 0 {
			pasts[it] = plan.Past{Before: doc.Objects[i].Before.Entries, Intended: doc.Objects[i].Intended.Entries, Sent: sent[i], Ends: doc.Objects[i].Before.Ends}
			written[it.Service] = true
		}
		it.Changes, it.Declared, it.Order, it.Mode, it.Via = nil, nil, nil, "", ""
	}
	p.Items = slices.DeleteFunc(p.Items, func(it *plan.Item) bool { return pasts[it].Sent == nil })
	// A service that got no write needs no credentials.
	p.Services = slices.DeleteFunc(p.Services, func(s *plan.Service) bool { return !written[s] })
	return p, pasts, nil
}

// readEvents gives, for each item, the edits that may have landed.
func readEvents(text []byte, items []*plan.Item) ([][]acl.Edit, error) {
	sent := make([][]acl.Edit, len(items))
	number := 0
	for line := range bytes.Lines(text) {
		number++
		var e event
		switch err := json.Unmarshal(line, &e); {
		case len(bytes.TrimSpace(line)) == 0:
			continue
		case err != nil && !bytes.HasSuffix(line, []byte("\n")):
			// A last line cut short was never flushed, so nothing was sent after it.
			return sent, nil
		case err != nil || e.Object < 0 || e.Object >= len(items) || !planned(items[e.Object], e.Sending):
			return nil, fmt.Errorf("line %d is not a record of this apply", number)
		}
		refused := map[acl.Edit]bool{}
		for _, edit := range e.Refused {
			refused[edit] = true
		}
		sent[e.Object] = slices.DeleteFunc(append(sent[e.Object], e.Sending...), func(edit acl.Edit) bool { return refused[edit] })
	}
	return sent, nil
}

// planned reports whether the edits are among the item's. A level may have been
// raised from another than the one that the plan saw.
func planned(it *plan.Item, edits []acl.Edit) bool {
	key := func(e acl.Edit) acl.Edit {
		if it.Spec.Shape == acl.Ranked && e.Op == acl.Change {
			e.Op, e.From = acl.Add, ""
		}
		return e
	}
	approved := map[acl.Edit]bool{}
	for _, c := range it.Changes {
		approved[key(c.Edit)] = true
	}
	return !slices.ContainsFunc(edits, func(e acl.Edit) bool { return !approved[key(e)] })
}
