package ordered

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"aclctl/pkg/acl"
)

// parse reads "+allowed -denied:description".
func parse(text string) acl.State {
	var list acl.State
	for word := range strings.FieldsSeq(text) {
		subject, note, _ := strings.Cut(word[1:], ":")
		list = append(list, acl.Entry{Subject: subject, Value: map[byte]string{'+': acl.Allow, '-': acl.Deny}[word[0]], Note: note})
	}
	return list
}

func summary(edits []acl.Edit) string {
	var words []string
	for _, e := range edits {
		words = append(words, strings.TrimSpace(fmt.Sprint(e.Op, " ", e.Subject, " ", e.From)))
	}
	return strings.Join(words, ", ")
}

func expectNotice(t *testing.T, notices []string, want string) {
	t.Helper()
	if got := strings.Join(notices, "\n"); !strings.Contains(got, want) || (want == "" && got != "") {
		t.Errorf("notices %q, want %q", got, want)
	}
}

func TestMerge(t *testing.T) {
	for _, c := range []struct{ live, declared, drop, want, notice string }{
		{"+*", "-create*", "", "-create* +*", `"allow *" is overridden by "deny create*"`},
		{"-* +listZones", "+LISTZONES", "", "+listZones -*", "overridden"},
		{"+createVolume +*", "-create*", "", "+createVolume -create* +*", `"allow createVolume" comes first and partly masks "deny create*"`},
		{"+a +b", "+c", "", "+a +b +c", ""},
		{"+delete* -deleteSnapshot", "-deleteSnapshot +delete*", "", "-deleteSnapshot +delete*", ""},
		{"+a +b +c", "+c", "A c", "+b +c", ""},
	} {
		got, notices := Merge(parse(c.live), parse(c.declared), strings.Fields(c.drop))
		equal(t, c.live, got, parse(c.want))
		expectNotice(t, notices, c.notice)
	}
}

func TestEdits(t *testing.T) {
	for _, c := range [][3]string{
		{"+a +b +c +d", "+b +c +d +a", "move a"},
		{"+a +b", "+b +a", "move b"},
		{"+a:old +b", "-a:new +c", "change a allow, describe a old, add c, remove b"},
		{"+a", "+A", ""},
	} {
		if got := summary(Edits(parse(c[0]), parse(c[1]))); got != c[2] {
			t.Errorf("%s to %s: %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestSteps(t *testing.T) {
	for _, c := range []struct {
		live, target string
		calls        []string
		want         string
	}{
		{"-listZones +list*", "-list*", nil, "change list* allow, remove listZones"},
		{"-deleteZones +delete*", "", nil, "remove delete*, remove deleteZones"},
		{"-list*:a", "-list*:b", nil, "add list**, remove list*, add list*, remove list**"},
		{"-listZones:a", "-listZones", apis, "add li*stZones, remove listZones, add listZones, remove li*stZones"},
		{"-listZones:a +*", "-listZones:b", nil, "describe listZones a"},
	} {
		var edits []acl.Edit
		for _, s := range Steps(parse(c.live), parse(c.target), c.calls) {
			edits = append(edits, s.Edits...)
		}
		if got := summary(edits); got != c.want {
			t.Errorf("%s to %s: %s, want %s", c.live, c.target, got, c.want)
		}
	}
}

func TestEffect(t *testing.T) {
	for _, c := range []struct {
		live, target    string
		widens, narrows bool
	}{
		{"+list* -*", "+list*", true, false},
		{"+list*", "+list* -*", false, true},
		{"-*", "+unlisted -*", true, false},
		{"+a* -b*", "-b* +a*", false, false},
		{"-a +*", "-a:why +* -b*", false, false},
		{"+delete* -deleteZones", "-deleteZones +delete*", false, true},
		{"-*Password +get*", "+get* -*Password", true, false},
	} {
		if widens, narrows := Effect(parse(c.live), parse(c.target)); widens != c.widens || narrows != c.narrows {
			t.Errorf("%s to %s: widens=%v narrows=%v", c.live, c.target, widens, narrows)
		}
	}
}

func TestLint(t *testing.T) {
	for _, c := range []struct {
		list        string
		calls, want []string
	}{
		{"+list* -listUsers -typo -no*", apis, []string{"shadowed-rule listUsers", "unknown-api typo", "unknown-api no*", "open-list "}},
		{"-typo +list* -**", nil, nil},
		{"", nil, []string{"open-list "}},
	} {
		var got []string
		for _, r := range Lint(parse(c.list), c.calls) {
			got = append(got, r.Code+" "+r.Rule)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %q, want %q", c.list, got, c.want)
		}
	}
}

func TestUndoLeavesLaterChanges(t *testing.T) {
	for _, c := range []struct{ before, after, now, want, notice string }{
		{"+list* -*", "-*", "-listUsers -*", "-listUsers +list* -*", ""},
		{"+a +b", "-a +b", "+b:why -a", "+b:why +a", ""},
		{"+a", "+a +b", "+a -b", "+a -b", `"b" was changed since`},
		{"+a +b", "-a +b", "+b", "+b", `"a" was deleted since`},
		{"+a:x", "-a:y", "-a:z", "+a:z", "another description"},
		{"+a +b +c +d", "+b +a +c +d", "+a +c +d +b", "+a +c +d +b", `"b" was moved since`},
	} {
		got, notices := Undo(parse(c.before), parse(c.after), parse(c.now))
		equal(t, c.now, got, parse(c.want))
		expectNotice(t, notices, c.notice)
	}
}

// BenchmarkPlan plans 100 lists of 600 rules, 20 of them patterns, against 800 calls.
func BenchmarkPlan(b *testing.B) {
	var calls []string
	var live acl.State
	for i := range 800 {
		calls = append(calls, fmt.Sprintf("listThing%dMetrics", i))
	}
	for i, call := range calls[:600] {
		if i%30 == 0 {
			call += "*"
		}
		live = append(live, acl.Entry{Subject: call, Value: []string{acl.Allow, acl.Deny}[i%2]})
	}
	declared := slices.Concat(live[300:], live[:200])
	for b.Loop() {
		for range 100 {
			target, _ := Merge(live, declared, nil)
			Edits(live, target)
			Lint(target, calls)
			Shifts(live, target, calls)
			Effect(live, target)
		}
	}
}
