package spec

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

// A schema is the part of JSON Schema (draft 7) that describes a spec.
type schema struct {
	Draft       string `json:"$schema,omitempty"`
	Ref         string `json:"$ref,omitempty"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`

	Type    []string        `json:"type,omitempty"`
	Const   json.RawMessage `json:"const,omitempty"`
	Enum    []string        `json:"enum,omitempty"`
	Pattern string          `json:"pattern,omitempty"`

	Properties map[string]*schema `json:"properties,omitempty"`
	Patterns   map[string]*schema `json:"patternProperties,omitempty"`
	Others     *schema            `json:"additionalProperties,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Items      *schema            `json:"items,omitempty"`
	Unique     bool               `json:"uniqueItems,omitempty"`

	AnyOf []*schema `json:"anyOf,omitempty"`
	AllOf []*schema `json:"allOf,omitempty"`
	Not   *schema   `json:"not,omitempty"`
	If    *schema   `json:"if,omitempty"`
	Then  *schema   `json:"then,omitempty"`

	Definitions map[string]*schema `json:"definitions,omitempty"`
}

type properties = map[string]*schema

var (
	// A name is text as typed, also where an editor sees a number.
	anyText  = &schema{Type: []string{"string", "number", "boolean"}}
	variable = &schema{Type: []string{"string"}, Pattern: `\$\{`}
	date     = &schema{Description: "The last day that the entry holds, in UTC", Type: []string{"string"}, Pattern: `^\d{4}-\d\d-\d\d$|\$\{`}
)

func anyOf(options ...*schema) *schema { return &schema{AnyOf: options} }

func listOf(item *schema) *schema { return &schema{Type: []string{"array"}, Items: item} }

func oneOrMore(item *schema) *schema {
	return anyOf(item, &schema{Type: []string{"array"}, Items: item, Unique: true})
}

func object(p properties, required ...string) *schema {
	return &schema{Type: []string{"object"}, Properties: p, Required: required, Others: &schema{Not: &schema{}}}
}

func oneOfWords(words []string) *schema { return anyOf(&schema{Enum: words}, variable) }

// Schema describes a spec document, from the tables that Load checks by.
func Schema(drivers acl.Drivers) []byte {
	root := object(properties{
		"version":   {Const: json.RawMessage("1")},
		"backend":   {Enum: driverNames(drivers)},
		"profile":   {Description: "A profile in the service's own configuration file", Type: anyText.Type},
		"host":      {Description: "Refuse to run if the credentials point elsewhere", Type: []string{"string"}},
		"mode":      oneOfWords(modeWords),
		"resources": {Type: []string{"array"}},
	}, "version", "backend", "resources")
	root.Draft, root.Title = "http://json-schema.org/draft-07/schema#", "aclctl spec"
	root.Patterns, root.Definitions = properties{"^x-": {}}, properties{}
	for _, driver := range drivers {
		s := schemer{driver, root.Definitions}
		resource := &schema{}
		for _, kind := range declarable(driver) {
			for _, name := range append([]string{kind.Name}, kind.Aliases...) {
				resource.AnyOf = append(resource.AnyOf, s.resource(kind, name))
			}
		}
		root.AllOf = append(root.AllOf, &schema{
			If:   &schema{Properties: properties{"backend": {Enum: []string{driver.Name}}}, Required: []string{"backend"}},
			Then: &schema{Properties: properties{"resources": listOf(resource)}},
		})
	}
	// Nothing in a schema can fail to marshal.
	text, _ := json.MarshalIndent(root, "", " ")
	return append(text, '\n')
}

// A schemer describes one driver, and shares the parts that repeat.
type schemer struct {
	driver      *acl.Driver
	definitions properties
}

func (s schemer) define(name string, definition *schema) *schema {
	name = s.driver.Name + "." + strings.ReplaceAll(name, " ", "_")
	s.definitions[name] = definition
	return &schema{Ref: "#/definitions/" + name}
}

func (s schemer) resource(kind *acl.Kind, name string) *schema {
	r := object(properties{name: anyText}, name)
	if kind.ByID {
		r.Properties[name] = anyOf(anyText, object(properties{"id": anyText}, "id"))
	}
	for _, key := range keysOf(kind) {
		switch key {
		case "except":
			r.Properties[key] = oneOrMore(anyText)
		case "optional", "keep_caller":
			r.Properties[key] = anyOf(&schema{Type: []string{"boolean"}}, variable)
		case "mode":
			r.Properties[key] = oneOfWords(modeWords)
		case "type":
			r.Properties[key] = oneOfWords(kind.Types)
		case "owner":
			r.Properties[key], r.AnyOf = anyText, append(r.AnyOf, &schema{Required: []string{key}})
		default:
			r.Properties[key] = s.define(kind.Name+"."+key, s.list(kind, kind.List(key)))
			r.AnyOf = append(r.AnyOf, &schema{Required: []string{key}})
		}
	}
	return r
}

func withTerms(key string, value *schema) *schema {
	return object(properties{key: value, "expires": date, "reason": anyText}, key)
}

func (s schemer) list(kind *acl.Kind, list *acl.List) *schema {
	switch {
	case list.Shape == acl.Ordered:
		rule := &schema{}
		for _, verdict := range list.Values {
			one := withTerms(verdict, anyText)
			one.Properties["description"] = anyText
			rule.AnyOf = append(rule.AnyOf, one)
		}
		return listOf(rule)
	case list.OfMembers():
		return oneOrMore(anyOf(anyText, withTerms(acl.Member, anyText)))
	case !list.Held():
		return &schema{Type: []string{"object"}, Others: s.holding(kind.Name, list, list.Values)}
	}
	held := &schema{Type: []string{"object"}, Patterns: properties{}, Others: s.holding("any", list, valuesOf(s.driver))}
	for _, k := range s.driver.Kinds {
		// A key of one word and a name can only be of that kind.
		if len(k.Privileges) > 0 && !strings.Contains(k.Name, "_") {
			held.Patterns["^"+k.Name+`( [^ ]+)?$`] = s.holding(k.Name, list, k.Privileges)
		}
	}
	return held
}

// holding describes what one subject is given.
func (s schemer) holding(name string, list *acl.List, known []string) *schema {
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	spellings := []string{rawPrefix + ".+", bundlePrefix + ".+", `.*\$\{.*`}
	for _, value := range known {
		spellings = append(spellings, anySpelling(value))
	}
	value := &schema{Type: []string{"string"}, Pattern: "^(" + strings.Join(spellings, "|") + ")$"}
	if len(known) > 0 {
		value = anyOf(&schema{Enum: known}, value)
	}
	value = s.define(name+".value", value)
	given := anyOf(value, withTerms("privileges", oneOrMore(value)))
	if list.Shape == acl.Ranked {
		given.AnyOf = append(given.AnyOf, withTerms(valueKey(list), oneOrMore(value)))
	}
	return oneOrMore(s.define(name+".given", given))
}

var separator = regexp.MustCompile(`[ _]`)

// anySpelling matches a value in upper or lower case, with either separator.
func anySpelling(value string) string {
	quoted := regexp.QuoteMeta(value)
	return separator.ReplaceAllString(quoted+"|"+strings.ToLower(quoted), "[ _]")
}
