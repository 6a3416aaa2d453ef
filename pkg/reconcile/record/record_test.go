package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends"
	"aclctl/pkg/reconcile/plan"
)

var drivers = backends.Drivers()

// golden reads a file that an earlier release wrote. Never write these again:
// a new format gets files of its own.
func golden(t testing.TB, name string) []byte {
	text, err := os.ReadFile("../../../testdata/formats/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func goldenPlan(t testing.TB) *plan.Plan {
	p, err := ReadPlan(bytes.NewReader(golden(t, "plan-1.json")), drivers)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func spell(it *plan.Item, edits []acl.Edit) string {
	var words []string
	for _, e := range edits {
		words = append(words, strings.Join(strings.Fields(fmt.Sprint(e.Op, " ", e.Subject, " ", e.From, " ", e.Value, " ", e.Note)), " "))
	}
	return fmt.Sprintf("%s %s %s: %s", it.Service.Host, it.Label(), it.List, strings.Join(words, ", "))
}

var goldenEdits = []string{
	"https://cloudstack.example.com/client/api role:Backup rules: change queryAsyncJobResult allow deny, move queryAsyncJobResult deny, " +
		"describe listVolumes allow to <find> them, add listZones allow, remove *Snapshot* allow",
	"https://databricks.example.com table:shop.sales.customers grants: remove contractors SELECT, add data-engineers SELECT, " +
		"remove eli@example.com SELECT, transfer data-scientists data-engineers owner",
	"https://databricks.example.com table:shop.sales.orders grants: add nobody SELECT",
	"https://databricks.example.com job:month-end-close grants: remove fay@example.com CAN_VIEW, change finance CAN_MANAGE_RUN CAN_VIEW, " +
		"transfer fay@example.com cara@example.com owner",
	"https://snowflake.example.com role:BOOKKEEPER members: create, add user:LEA member",
	"https://snowflake.example.com role:BOOKKEEPER privileges: add warehouse REPORTING_WH USAGE, add warehouse REPORTING_WH USAGE WITH GRANT OPTION",
}

func TestASavedPlanOfFormat1Opens(t *testing.T) {
	p := goldenPlan(t)
	var got []string
	for _, it := range p.Items {
		got = append(got, spell(it, it.Edits()))
	}
	if diff := cmp.Diff(goldenEdits, got); diff != "" {
		t.Error(diff)
	}
	if got, want := p.Summary(), (plan.Summary{Objects: 5, Add: 6, Change: 6, Remove: 4, Revokes: 7}); got != want {
		t.Errorf("summary %+v, want %+v", got, want)
	}
	if table := p.Items[1]; table.Live.Owner != "data-engineers" || len(table.Live.Direct) != 2 || !table.WithOwner || table.Pos.String() != "acl.yaml:4" {
		t.Errorf("the table was %+v", table)
	}
}

func TestAReceiptOfFormat1Opens(t *testing.T) {
	p, pasts, err := ReadReceipt(bytes.NewReader(golden(t, "receipt-1.jsonl")), drivers)
	if err != nil {
		t.Fatal(err)
	}
	// The service refused the grant to "nobody". All else was sent.
	planned := slices.Delete(goldenPlan(t).Items, 2, 3)
	if len(p.Items) != len(planned) {
		t.Fatalf("%d lists were written, want %d", len(p.Items), len(planned))
	}
	anyOrder := cmpopts.SortSlices(func(a, b acl.Edit) bool { return fmt.Sprint(a) < fmt.Sprint(b) })
	for i, it := range p.Items {
		intended, _ := planned[i].Intended()
		want := plan.Past{Before: planned[i].Live.Direct, Intended: intended, Sent: planned[i].Edits()}
		if diff := cmp.Diff(want, pasts[it], anyOrder, cmpopts.EquateEmpty()); diff != "" || it.ID != planned[i].ID {
			t.Errorf("%s, id %s:\n%s", it.Label(), it.ID, diff)
		}
	}
}

// A disk holds what was flushed, and has room for so many bytes.
type disk struct {
	written, flushed []byte
	room             int
}

func (d *disk) Write(p []byte) (int, error) {
	n := min(len(p), d.room)
	d.written, d.room = append(d.written, p[:n]...), d.room-n
	if n < len(p) {
		return n, errors.New("no space left")
	}
	return n, nil
}

func (d *disk) Sync() error {
	d.flushed = d.written
	return nil
}

func sentIn(t *testing.T, text []byte) (n int) {
	t.Helper()
	_, pasts, err := ReadReceipt(bytes.NewReader(text), drivers)
	if err != nil {
		t.Fatal(err)
	}
	for _, past := range pasts {
		n += len(past.Sent)
	}
	return n
}

func TestAReceiptIsFlushedBeforeAWriteAndEndsAtAFailure(t *testing.T) {
	p, d := goldenPlan(t), &disk{room: 1 << 20}
	r, err := NewReceipt(d, p, time.Time{})
	if err != nil || sentIn(t, d.flushed) != 0 {
		t.Fatal(err)
	}
	if err := r.Sending(p.Items[1], p.Items[1].Edits()); err != nil || sentIn(t, d.flushed) != 4 {
		t.Fatalf("%v, and on disk:\n%s", err, d.flushed)
	}
	for _, room := range []int{20, 1 << 20} {
		d.room = room
		if err := r.Sending(p.Items[2], p.Items[2].Edits()); err == nil || sentIn(t, d.written) != 4 {
			t.Fatalf("with room for %d bytes: %v, and on disk:\n%s", room, err, d.written)
		}
	}
}

func TestAReceiptCanEndAnywhereAfterItsFirstLine(t *testing.T) {
	text := golden(t, "receipt-1.jsonl")
	for end := bytes.IndexByte(text, '\n'); end < len(text); end += 13 {
		// Of the last line, at most the line feed is missing, or it does not count.
		whole := text[:bytes.LastIndexByte(text[:end+1], '\n')]
		if got, want := sentIn(t, text[:end]), sentIn(t, whole); got != want {
			t.Fatalf("cut at %d: %d edits, want %d", end, got, want)
		}
	}
}

// FuzzRead gives the content a true checksum, so that it gets past that.
func FuzzRead(f *testing.F) {
	head, events, _ := bytes.Cut(golden(f, "receipt-1.jsonl"), []byte("\n"))
	var seed struct {
		Services json.RawMessage
		Objects  []json.RawMessage
	}
	if err := json.Unmarshal(head, &seed); err != nil {
		f.Fatal(err)
	}
	for i, object := range seed.Objects {
		var own []byte
		for line := range bytes.Lines(events) {
			if rest, ok := bytes.CutPrefix(line, fmt.Appendf(nil, `{"object":%d,`, i)); ok {
				own = append(append(own, '{'), rest...)
			}
		}
		f.Add([]byte(seed.Services), fmt.Appendf(nil, "[%s]", object), own)
	}
	f.Fuzz(func(t *testing.T, services, objects, events []byte) {
		_, _ = ReadPlan(bytes.NewReader(objects), drivers)
		checksum := envelope{Services: services, Objects: objects}.checksum()
		file := func(kind fileType) string {
			return fmt.Sprintf(`{"format":1,"type":%q,"checksum":%q,"services":%s,"objects":%s}`+"\n", kind, checksum, services, objects)
		}
		if p, err := ReadPlan(strings.NewReader(file(planType)), drivers); err == nil {
			p.Sort()
			p.Schedule()
			var saved bytes.Buffer
			if err := WritePlan(&saved, p); err != nil {
				t.Fatal(err)
			}
			again, err := ReadPlan(&saved, drivers)
			if err != nil || again.Summary().Changes() != p.Summary().Changes() {
				t.Fatalf("saved again, the plan is another: %v", err)
			}
		}
		if p, pasts, err := ReadReceipt(strings.NewReader(file(receiptType)+string(events)), drivers); err == nil {
			for _, it := range p.Items {
				it.Live.Direct = pasts[it].Intended
				_ = it.Undo(pasts[it], nil)
			}
			p.Schedule()
		}
	})
}
