package snowflake

import (
	"context"
	"errors"
	"strings"

	"aclctl/pkg/backends/snowflake/ident"
	"aclctl/pkg/backends/snowflake/sqlapi"
)

var futureColumns = []string{"privilege", "grant_on", "name", "grant_option", "grant_to", "grantee_name"}

func (b *backend) futureGrants(ctx context.Context, role principal) ([]sqlapi.Row, error) {
	table, err := b.client.Query(ctx, "SHOW FUTURE GRANTS TO "+role.sql(), futureColumns...)
	switch {
	case err == nil:
		return table.Rows, nil
	case role.typ == databaseRoleType && errors.Is(err, errors.ErrUnsupported):
		return b.futureGrantsByContainer(ctx, role)
	}
	return nil, err
}

// futureGrantsByContainer is for a release that lists future grants by grantee
// only for account roles. A database role's all lie in its own database.
func (b *backend) futureGrantsByContainer(ctx context.Context, role principal) ([]sqlapi.Row, error) {
	database := ident.New(role.name.Parts[0])
	schemas, err := b.children(ctx, schemaType, database)
	if err != nil {
		return nil, err
	}
	var rows []sqlapi.Row
	for _, in := range append(matching(schemas, "*"), item{typ: databaseType, name: database}) {
		table, err := b.client.Query(ctx, "SHOW FUTURE GRANTS IN "+in.typ.name+" "+in.name.SQL(), futureColumns...)
		if err != nil {
			return nil, err
		}
		for _, row := range table.Rows {
			if typeShown(row.Get("grant_to")) == role.typ && sibling(database.Leaf(), row.Get("grantee_name")).Leaf() == role.name.Leaf() {
				rows = append(rows, row)
			}
		}
	}
	return rows, nil
}

func (r privilegeReading) addFuture(row sqlapi.Row) {
	shown := row.Get("name")
	t := typeShown(row.Get("grant_on"))
	// The name is D.S.<TABLE> or D.<TABLE>.
	name, err := ident.Parse(shown[:max(strings.LastIndex(shown, ".<"), 0)])
	if t == nil || t.noFuture || t.futureKinds == nil || err != nil || name.Args != "" || len(name.Parts) >= t.parts {
		r.skipped["on future objects of type "+row.Get("grant_on")]++
		return
	}
	r.addGrant(subject{t, t.containers()[len(name.Parts)-1], name.String()}.String(), row, false)
}
