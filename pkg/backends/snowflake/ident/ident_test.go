package ident

import (
	"slices"
	"strings"
	"testing"

	"aclctl/pkg/acl"
)

func TestFold(t *testing.T) {
	for text, want := range map[string]string{
		` raw.Sales."ORDERS" `: `RAW.SALES.ORDERS`,
		`db."my.t"."a""b"`:     `DB."my.t"."a""b"`,
		`db.app_*.*`:           `DB.APP_*.*`,
		`db.a\*`:               `DB."A\*"`,
		`d.s.f( int,x string(9), double precision )`:   `D.S.F(NUMBER, VARCHAR, FLOAT)`,
		`d.s.f(t table(c number(9,2)), vector(int,3))`: `D.S.F(TABLE(NUMBER), VECTOR(INT, 3))`,
	} {
		if got, _, err := Fold(text); got != want || err != nil {
			t.Errorf("Fold(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
	for _, text := range []string{
		``, `a..b`, `a.`, `""`, `"a`, `a-b`, `1a`, `a b`, "\"a\x1b\"", `"a"b`, strings.Repeat("a", 256),
		`f(`, `f(,)`, `f(number) to role x`, `f(to)`, `f(a;b)`, `f(number) (x)`,
	} {
		if got, _, err := Fold(text); err == nil {
			t.Errorf("Fold(%q) = %q; want an error", text, got)
		}
	}
}

func TestParseRoutine(t *testing.T) {
	for shown, want := range map[string]string{
		`D.S."F(A NUMBER, B VARCHAR):VARCHAR(9)"`: `"D"."S"."F"(NUMBER, VARCHAR)`,
		`D.S."F():TABLE(A NUMBER)"`:               `"D"."S"."F"()`,
		`D.S."f(x)(NUMBER)"`:                      `"D"."S"."f(x)"(NUMBER)`,
		`D.S."F(TEXT VARIANT)"`:                   `"D"."S"."F"(VARIANT)`,
		`D.S.F(NUMBER)`:                           `"D"."S"."F"(NUMBER)`,
	} {
		if got, err := ParseRoutine(shown); got.SQL() != want || err != nil {
			t.Errorf("ParseRoutine(%q) = %q, %v; want %q", shown, got.SQL(), err, want)
		}
	}
}

func FuzzNames(f *testing.F) {
	for _, seed := range []string{`a."b.c".d`, `"a""*"`, `a\*.*`, `d.s.f(int, table(a text))`, `D.S."F(A NUMBER):X"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if folded, _, err := Fold(text); err == nil {
			if again, _, err := Fold(folded); again != folded {
				t.Fatalf("%q folds to %q, then to %q, %v", text, folded, again, err)
			}
		}
		names := []Name{New(text, "X")}
		if routine, err := ParseRoutine(text); err == nil {
			names = append(names, routine)
		}
		for _, name := range names {
			if name.Check() != nil {
				continue
			}
			for _, spelled := range []string{name.String(), name.SQL()} {
				if got, err := Parse(spelled); !slices.Equal(got.Parts, name.Parts) || got.Args != name.Args {
					t.Fatalf("%q reads back as %q, %v", spelled, got, err)
				}
			}
			pattern := acl.Escape(name.String())
			if folded, _, err := Fold(pattern); folded != pattern || !slices.EqualFunc(Split(pattern), Split(name.String()), acl.Glob) {
				t.Fatalf("%q folds to %q, %v, or does not match its name", pattern, folded, err)
			}
		}
	})
}
