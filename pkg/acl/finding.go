package acl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Pos is a place in a file. The zero Pos is nowhere.
type Pos struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Compare orders places by file, then line.
func (p Pos) Compare(o Pos) int {
	return cmp.Or(cmp.Compare(p.File, o.File), cmp.Compare(p.Line, o.Line))
}

// A Finding is an error, a refusal or a notice: where, what, and what to do.
type Finding struct {
	// Code is stable, in kebab case.
	Code string `json:"code"`
	Pos
	// Object is the KIND:NAME that the message is about, if any.
	Object  string `json:"object,omitempty"`
	Message string `json:"message"`
}

// Findingf makes a finding that is about a place.
func Findingf(code string, pos Pos, format string, args ...any) Finding {
	return Finding{Code: code, Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// About names the finding's object.
func (f Finding) About(object string) Finding {
	f.Object = object
	return f
}

func (f Finding) String() string {
	parts := slices.DeleteFunc([]string{f.Pos.String(), f.Object, f.Message}, func(s string) bool { return s == "" })
	return strings.Join(parts, ": ")
}

// Findings is a list that can stand as an error.
type Findings []Finding

func (fs Findings) Error() string {
	lines := make([]string, len(fs))
	for i, f := range fs {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}

// Sorted sorts fs in place by position, and drops repeats.
func (fs Findings) Sorted() Findings {
	slices.SortFunc(fs, func(a, b Finding) int {
		return cmp.Or(a.Compare(b.Pos), cmp.Compare(a.Object, b.Object), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(fs)
}

// Err returns the sorted findings as an error, or nil if there are none.
func (fs Findings) Err() error {
	if len(fs) == 0 {
		return nil
	}
	return fs.Sorted()
}
