package wire

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"aclctl/pkg/acl"
)

// ParseHost reads a service's address, where https is implied. It refuses
// plain http except to loopback.
func ParseHost(address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		// The text is not echoed: a secret pasted into the wrong variable ends up here.
		return nil, errors.New("the host is not a URL; write it as https://name")
	}
	u.User, u.RawQuery, u.Fragment = nil, "", ""
	u.Host = strings.ToLower(u.Host)
	if u.Scheme == "https" {
		u.Host = strings.TrimSuffix(u.Host, ":443")
	}
	u.Path = strings.TrimRight(u.Path, "/")
	return u, checkScheme(u)
}

// CheckPin refuses a host whose scheme, name or port differs from the pin's.
func CheckPin(pin string, host *url.URL) error {
	if pin == "" {
		return nil
	}
	want, err := ParseHost(pin)
	if err != nil {
		return err
	}
	if want.Scheme != host.Scheme || want.Host != host.Host {
		return acl.Classify(acl.ErrWrongHost, fmt.Errorf("wrong host: this is pinned to %s, but the credentials point at %s; use the credentials for that host, or correct the pin", want, host))
	}
	return nil
}

func checkScheme(u *url.URL) error {
	loopback := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	if u.Scheme == "https" || (u.Scheme == "http" && loopback) {
		return nil
	}
	return fmt.Errorf("refusing to send credentials to %s://%s; use https (plain http is for loopback only)", u.Scheme, u.Host)
}
