package spec

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"aclctl/pkg/acl"
)

// A parser turns the documents of one spec file into declarations.
type parser struct {
	reader
	drivers acl.Drivers
	bundles map[string][]string

	declarations []acl.Declaration
	// spellings remembers the few words that a large file repeats.
	spellings map[spelling]string
}

var modeWords = []string{string(acl.Additive), string(acl.PerPrincipal), string(acl.Authoritative)}

func driverNames(drivers acl.Drivers) []string {
	names := make([]string, len(drivers))
	for i, d := range drivers {
		names[i] = d.Name
	}
	return names
}

// document takes from common what all declarations of the file share.
func (p *parser) document(root *yaml.Node, common acl.Declaration) {
	doc, ok := p.record(root, "a document with version:, backend: and resources:")
	if !ok || !doc.current() {
		return
	}
	doc = doc.withoutAnchors()
	spelt := doc.allow("version", "backend", "profile", "host", "mode", "resources")
	if _, ok := doc.find("backend"); !ok && spelt {
		p.fail(root, "missing-key", "the backend is missing; add `backend:` with one of %s", strings.Join(driverNames(p.drivers), ", "))
	}
	if _, ok := doc.find("resources"); !ok && spelt {
		p.fail(root, "missing-key", "the document has no resources; add them, or write `resources: []` for none")
	}
	common.Login, common.LoginPos = p.login(doc)
	common.Mode, common.ModePos = p.mode(doc)
	driver := p.drivers.Named(common.Login.Backend)
	resources := doc.list("resources")
	if driver == nil {
		return
	}
	// Aliases can repeat one mistake millions of times.
	const most = 200_000
	p.declarations = slices.Grow(p.declarations, min(len(resources), most))
	for _, n := range resources {
		if len(p.errors) < most {
			p.resource(n, driver, common)
		}
	}
}

func (p *parser) login(doc record) (login acl.Login, pos acl.Pos) {
	login.Backend = doc.word("backend", driverNames(p.drivers))
	if n := doc.value("profile", aValue); n != nil {
		login.Profile, _ = p.text(n)
	}
	if n := doc.value("host", aValue); n != nil {
		if pin, ok := p.text(n); ok && isHost(pin) {
			login.Pin = pin
		} else if ok {
			p.fail(n, "invalid", "the host is not a URL without credentials; write it as https://name")
		}
	}
	for _, key := range []string{"host", "profile", "backend"} {
		if at, ok := doc.find(key); ok {
			pos = cmp.Or(pos, p.pos(at.key))
		}
	}
	return login, pos
}

func isHost(pin string) bool {
	if !strings.Contains(pin, "://") {
		pin = "https://" + pin
	}
	u, err := url.Parse(pin)
	return err == nil && u.Hostname() != "" && u.User == nil
}

func (p *parser) mode(rec record) (acl.Mode, acl.Pos) {
	at, ok := rec.find("mode")
	if !ok {
		return "", acl.Pos{}
	}
	return acl.Mode(rec.word("mode", modeWords)), p.pos(at.key)
}
