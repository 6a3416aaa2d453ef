package login_test

import (
	"testing"

	"aclctl/pkg/backends/databricks/login"
)

func TestPrincipalsHaveOneSpelling(t *testing.T) {
	const id = "5e1f0ad5-0000-4000-8000-00000000000a"
	for text, want := range map[string][2]string{
		"Ann@Example.com":                      {ann, "user:" + ann},
		"user:Ann@Example.com":                 {ann, "user:" + ann},
		"Data Stewards":                        {"Data Stewards", "group:Data Stewards"},
		"group:007":                            {"007", "group:007"},
		"group:Ops@Home":                       {"group:Ops@Home", "group:Ops@Home"},
		"group:user:admins":                    {"group:user:admins", "group:user:admins"},
		"team:red":                             {"team:red", "group:team:red"},
		"5E1F0AD5-0000-4000-8000-00000000000A": {id, "sp:" + id},
		"user:" + id:                           {id, "sp:" + id},
	} {
		folded, err := login.Fold(text)
		again, _ := login.Fold(folded)
		if got := [2]string{folded, login.Qualify(folded)}; err != nil || got != want || again != folded {
			t.Errorf("%q: got %q, then %q (%v), want %q", text, got, again, err, want)
		}
	}
	for _, text := range []string{"", " ", "group:"} {
		if _, err := login.Fold(text); err == nil {
			t.Errorf("%q passed for a principal", text)
		}
	}
}
