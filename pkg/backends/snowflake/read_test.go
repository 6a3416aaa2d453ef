package snowflake

import (
	"testing"
	"testing/synctest"
)

func TestLastDayOfATemporaryMember(t *testing.T) {
	// In here, today is 2000-01-01.
	synctest.Test(t, func(t *testing.T) {
		r := newReading()
		r.Ends = map[string]string{}
		for shown, want := range map[string]string{
			"1900000000.000000000":          "2030-03-17",
			"1900000000.000000000 1440":     "2030-03-17",
			"2030-03-17 09:46:40.000 -0800": "2030-03-17",
			"900000000.000000000":           "2000-01-01",
		} {
			if err := r.addEnd("user:ANN", shown); err != nil || r.Ends["user:ANN"] != want {
				t.Errorf("%s ends on %s, %v; want %s", shown, r.Ends["user:ANN"], err, want)
			}
		}
		says(t, r.addEnd("user:ANN", "soon"), "expires_on")
	})
}
