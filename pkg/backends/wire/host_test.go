package wire

import (
	"errors"
	"strings"
	"testing"

	"aclctl/pkg/acl"
)

func TestParseHost(t *testing.T) {
	for address, want := range map[string]string{
		" Prod.Example.com\n":                     "https://prod.example.com",
		"HTTPS://prod.example.com:443/?o=1#top":   "https://prod.example.com",
		"https://ann:pw@prod.example.com:8443/x/": "https://prod.example.com:8443/x",
	} {
		if got, err := ParseHost(address); err != nil || got.String() != want {
			t.Errorf("ParseHost(%q) = %v, %v; want %s", address, got, err, want)
		}
	}
	for _, address := range []string{"", "https://", "ann:" + secret, secret + " " + secret} {
		if _, err := ParseHost(address); err == nil || strings.Contains(err.Error(), secret) {
			t.Errorf("ParseHost(%q) gave %v, want an error that does not quote it", address, err)
		}
	}
}

func TestCheckPin(t *testing.T) {
	host, err := ParseHost("https://localhost/client/api")
	if err != nil {
		t.Fatal(err)
	}
	for pin, want := range map[string]error{
		"": nil, "localhost": nil, "https://LOCALHOST:443/": nil,
		"localhost:8443": acl.ErrWrongHost, "http://localhost": acl.ErrWrongHost, "localhost.test": acl.ErrWrongHost,
	} {
		if err := CheckPin(pin, host); !errors.Is(err, want) {
			t.Errorf("pin %q: got %v, want %v", pin, err, want)
		}
	}
}
