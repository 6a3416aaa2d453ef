package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

const receiptType = "receipt"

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
	mu    sync.Mutex
}

// NewReceipt writes and flushes each object's state before and the state intended.
func NewReceipt(file File, p *plan.Plan, now time.Time) (*Receipt, error) {
	r := &Receipt{file: file, index: map[*plan.Item]int{}}
	for i, it := range p.Changed() {
		r.index[it] = i
	}
	doc := encode(receiptType, p)
	doc.Time = now.UTC().Format(time.RFC3339)
	if err := json.NewEncoder(file).Encode(doc); err != nil {
		return nil, err
	}
	return r, file.Sync()
}

// Sending flushes that the edits may land.
func (r *Receipt) Sending(it *plan.Item, edits []acl.Edit) error {
	return unwritable(errors.Join(r.append(event{Object: r.index[it], Sending: edits}), r.file.Sync()))
}

// Settled records outcomes. Rollback is right without them, so it does not flush.
func (r *Receipt) Settled(it *plan.Item, changes []plan.Change, refused []acl.Edit) error {
	e := event{Object: r.index[it], Refused: refused}
	for _, c := range changes {
		e.Outcomes = append(e.Outcomes, outcome{c.Edit, c.Outcome})
	}
	return unwritable(r.append(e))
}

func unwritable(err error) error {
	if err != nil {
		return fmt.Errorf("cannot write the receipt: %w", err)
	}
	return nil
}

func (r *Receipt) append(e event) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return json.NewEncoder(r.file).Encode(e)
}

// ReadReceipt returns the lists that an apply began to write, without changes,
// and what it did to each.
func ReadReceipt(r io.Reader, drivers acl.Drivers) (*plan.Plan, map[*plan.Item]plan.Past, error) {
	decoder := json.NewDecoder(r)
	var doc document
	if err := decoder.Decode(&doc); err != nil {
		return nil, nil, fmt.Errorf("this is not a receipt (%w); `apply` writes them to .aclctl/receipts/", err)
	}
	p, err := doc.decode(receiptType, drivers)
	if err != nil {
		return nil, nil, err
	}
	sent, err := readEvents(decoder, len(p.Items))
	if err != nil {
		return nil, nil, damaged(err)
	}
	pasts := map[*plan.Item]plan.Past{}
	for i, it := range p.Items {
		if len(sent[i]) > 0 {
			pasts[it] = plan.Past{Before: doc.Objects[i].Before.Entries, Intended: doc.Objects[i].Intended.Entries, Sent: sent[i]}
		}
		it.Changes, it.Order, it.Mode, it.Via = nil, nil, "", ""
	}
	p.Items = slices.DeleteFunc(p.Items, func(it *plan.Item) bool { return pasts[it].Sent == nil })
	return p, pasts, nil
}

func readEvents(decoder *json.Decoder, objects int) ([][]acl.Edit, error) {
	sent := make([][]acl.Edit, objects)
	for {
		var e event
		// A line cut short was never flushed, so nothing was sent after it.
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return sent, nil
		} else if err != nil {
			return nil, err
		}
		if e.Object < 0 || e.Object >= objects {
			return nil, fmt.Errorf("it has no object %d", e.Object)
		}
		refused := map[acl.Edit]bool{}
		for _, edit := range e.Refused {
			refused[edit] = true
		}
		sent[e.Object] = slices.DeleteFunc(append(sent[e.Object], e.Sending...), func(edit acl.Edit) bool { return refused[edit] })
	}
}
