package snowflake

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
	"aclctl/pkg/backends/snowflake/sqlapi"
)

// A mark is a column of SHOW OBJECTS that singles out a type among the tables
// or the views.
type mark struct {
	column     string
	typ, among *objectType
}

// marks are in order of precedence: a dynamic Iceberg table is granted on as a
// dynamic one.
var marks = []mark{
	{"is_dynamic", typeShown("DYNAMIC TABLE"), tableType},
	{"is_iceberg", typeShown("ICEBERG TABLE"), tableType},
	{"is_external", typeShown("EXTERNAL TABLE"), tableType},
	{"is_event", typeShown("EVENT TABLE"), tableType},
	{"is_hybrid", typeShown("HYBRID TABLE"), tableType},
	{"is_interactive", typeShown("INTERACTIVE TABLE"), tableType},
	{"is_materialized", typeShown("MATERIALIZED VIEW"), viewType},
}

func exactType(listed *objectType, row sqlapi.Row) *objectType {
	if listed != tableType {
		return listed
	}
	for _, m := range marks {
		if row.Is(m.column) {
			return m.typ
		}
	}
	return cmp.Or(typeShown(row.Get("kind")), tableType)
}

// FindHandle is for what SHOW GRANTS calls TABLE, which may be a view or
// another sort of table. The handle has the listed type, then those that the
// listing has no column to rule out.
func (b *backend) FindHandle(ctx context.Context, text string) (string, error) {
	s, name, err := parseSubject(text)
	if err != nil || s.named() != tableType {
		return "", err
	}
	it, err := b.lookup(ctx, tableType, name)
	if errors.Is(err, acl.ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", unlessRefused(err)
	}
	types := []string{it.typ.granted().name}
	for _, m := range marks {
		if m.among == it.typ && it.row.Get(m.column) == "" {
			types = append(types, m.typ.granted().name)
		}
	}
	return strings.Join(types, ","), nil
}

func typesOf(handle string) []*objectType {
	var types []*objectType
	for _, name := range commaList(handle) {
		types = append(types, typeShown(name))
	}
	return types
}

var tabularTypes = slices.DeleteFunc(slices.Clone(securables), func(t *objectType) bool { return !t.tabular })

// producers lists the future grants that would have made e.
func producers(e acl.Entry, handle string) []acl.Entry {
	s, name, err := parseSubject(e.Subject)
	if err != nil || s.in != nil {
		return nil
	}
	types := []*objectType{s.typ}
	if handle != "" {
		types = typesOf(handle)
	} else if s.typ.tabular {
		types = tabularTypes
	}
	var entries []acl.Entry
	for _, in := range s.typ.containers() {
		container := ident.New(name.Parts[:in.parts]...).String()
		for _, t := range types {
			entries = append(entries, acl.Entry{Subject: subject{t, in, container}.String(), Value: e.Value})
		}
	}
	return entries
}

// grantType is the type to write for a table or view. It settles for TABLE,
// which Snowflake takes for any of them, where no listing has the object.
func (b *backend) grantType(ctx context.Context, name ident.Name, handle string) *objectType {
	if handle != "" {
		return typesOf(handle)[0]
	}
	if it, err := b.lookup(ctx, tableType, name); err == nil {
		return it.typ
	}
	return tableType
}
