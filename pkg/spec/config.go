package spec

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"aclctl/pkg/acl"
)

// A config is the content of aclctl.yaml, with one environment chosen.
type config struct {
	reader
	drivers acl.Drivers

	specs   []entry
	bundles map[string][]string
	rules   acl.Rules
}

// An entry is a path as someone wrote it, and where.
type entry struct {
	path string
	pos  acl.Pos
}

// open parses the file and reads its guards, which need no environment.
func (c *config) open(content []byte) (record, bool) {
	roots, ok := c.documents(content, &budget{limit: maxNodes})
	switch {
	case !ok:
		return record{}, false
	case len(roots) == 0:
		c.failAt(1, "empty-file", "the file is empty; write `version: %d`, or delete it", Version)
		return record{}, false
	case len(roots) > 1:
		c.fail(roots[1], "shape", "this is a second document; join it with the first")
	}
	top, ok := c.record(roots[0], "a mapping that starts with version:")
	if !ok || !top.current() {
		return record{}, false
	}
	top.withoutAnchors().allow("version", "specs", "guards", "bundles", "environments", "boundaries", "policy")
	c.variables.lacking = "guards, specs and environments take no variables"
	c.readGuards(top)
	return top, true
}

func (c *config) readGuards(top record) {
	n := top.value("guards", "{} for the defaults")
	if n == nil {
		return
	}
	guards, _ := c.record(n, "a mapping with max_revokes and protected")
	guards.allow("max_revokes", "protected")
	if n := guards.value("max_revokes", "a number"); n != nil {
		var err error
		if c.rules.MaxRevokes, err = strconv.Atoi(n.Value); err != nil || c.rules.MaxRevokes < 0 {
			c.fail(n, "invalid", "max_revokes is %q; write a whole number, zero or more", n.Value)
		}
	}
	c.rules.Protected = c.principals(guards.list("protected"))
}

func (c *config) readSpecs(top record) {
	nodes := top.list("specs")
	if at, ok := top.find("specs"); ok && isEmpty(at.value) {
		c.fail(at.key, "no-value", "specs is empty; list the files and folders, or remove the key")
	}
	for _, n := range nodes {
		if path, ok := c.path(n); ok {
			c.specs = append(c.specs, entry{path, c.pos(n)})
		}
	}
}

// path reads a file or a folder, with either slash.
func (c *config) path(n *yaml.Node) (string, bool) {
	path, ok := c.text(n)
	if ok && strings.Contains(path, "*") {
		c.fail(n, "invalid", "the path %q has a wildcard; name a file, or a folder for all that lies in it", path)
		return "", false
	}
	return strings.ReplaceAll(path, `\`, "/"), ok
}

func (c *config) readEnvironments(top record) map[string]map[string]string {
	environments := map[string]map[string]string{}
	const shape = "a mapping, as in `prod: {catalog: prod}`"
	for _, env := range top.mapping("environments", shape) {
		values := map[string]string{}
		for _, at := range (record{reader: &c.reader, pairs: []pair{env}}).mapping(env.key.Value, shape) {
			if c.has(at, `one, or "" for an empty text`) && c.visible(at.value) {
				values[at.key.Value], _ = c.prose(at.value)
			}
		}
		environments[env.key.Value] = values
	}
	return environments
}

// choose picks the variables of an environment, and reports whether it exists.
func choose(environments map[string]map[string]string, name string) (variables, bool) {
	names := slices.Sorted(maps.Keys(environments))
	values, ok := environments[name]
	switch {
	case ok:
		return variables{environment: name, values: values}, true
	case len(names) == 0:
		return variables{lacking: "define `environments:` in aclctl.yaml and pass --env, or write $${ for the characters themselves"}, name == ""
	case name == "":
		return variables{lacking: "pass --env with one of " + strings.Join(names, ", ")}, true
	}
	return variables{lacking: "aclctl.yaml has no environment " + strconv.Quote(name)}, false
}

func (c *config) readBundles(top record) {
	c.bundles = map[string][]string{}
	for _, at := range top.mapping("bundles", "a mapping, as in `read: [USE_SCHEMA, SELECT]`") {
		if isEmpty(at.value) {
			c.fail(at.key, "no-value", "the bundle %q is empty; list its privileges", at.key.Value)
		} else if c.has(at, "its privileges") {
			c.bundles[at.key.Value] = c.privileges(items(at.value), func(string) bool { return false })
		}
	}
}

// privileges checks words, and expands the bundles that are defined by now.
func (c *config) privileges(nodes []*yaml.Node, alsoValid func(string) bool) []string {
	var words []string
	for _, n := range nodes {
		word, ok := c.text(n)
		if !ok {
			continue
		}
		if name, ok := cutPrefix(word, bundlePrefix); ok {
			if _, ok := c.bundles[name]; !ok {
				c.fail(n, "unknown-bundle", "unknown bundle %q; %s (a bundle can use only those above it)", name, Suggest(name, slices.Sorted(maps.Keys(c.bundles))))
			}
			words = append(words, c.bundles[name]...)
		} else if err := checkValue(c.drivers, word); err != nil && !alsoValid(word) {
			c.fail(n, "unknown-value", "%v", err)
		} else {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}
