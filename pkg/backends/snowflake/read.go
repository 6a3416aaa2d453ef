package snowflake

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
	"aclctl/pkg/backends/snowflake/sqlapi"
)

func (b *backend) Read(ctx context.Context, p acl.Part) (acl.Snapshot, error) {
	role, err := roleOf(p.Object)
	if err != nil {
		return acl.Snapshot{}, err
	}
	if err := b.reachable(ctx, role.name); err != nil {
		return acl.Snapshot{}, err
	}
	read := b.readPrivileges
	if p.List == membersKey {
		read = b.readMembers
	}
	snapshot, err := read(ctx, role)
	return snapshot, explain(err)
}

// A reading gathers the rows of one list.
type reading struct {
	acl.Snapshot
	// skipped counts the rows that aclctl cannot manage, by what they are.
	skipped map[string]int
}

func newReading() *reading { return &reading{skipped: map[string]int{}} }

func (r *reading) add(e acl.Entry, fixed bool) {
	if fixed {
		r.Fixed = append(r.Fixed, e)
	} else {
		r.Direct = append(r.Direct, e)
	}
}

// finish merges the rows of several grantors. The system's copy outlasts the rest.
func (r *reading) finish() acl.Snapshot {
	r.Fixed = r.Fixed.Sorted()
	r.Direct = slices.DeleteFunc(r.Direct.Sorted(), r.Fixed.Has)
	slices.SortFunc(r.Inherited, func(a, b acl.Inherited) int { return a.Compare(b.Entry) })
	r.Inherited = slices.Compact(r.Inherited)
	for _, what := range slices.Sorted(maps.Keys(r.skipped)) {
		r.Notices = append(r.Notices, fmt.Sprintf("grants that aclctl does not manage are left alone: %d %s", r.skipped[what], what))
	}
	slices.Sort(r.Notices)
	r.Notices = slices.Compact(r.Notices)
	return r.Snapshot
}

// builtInHolder leads from a built-in role to the one that always holds it.
var builtInHolder = map[string]string{securityAdmin: accountAdmin, "SYSADMIN": accountAdmin, "USERADMIN": securityAdmin}

func (b *backend) readMembers(ctx context.Context, role principal) (acl.Snapshot, error) {
	if role.is(public) {
		return acl.Snapshot{}, nil
	}
	table, err := b.client.Query(ctx, "SHOW GRANTS OF "+role.sql(), "granted_to", "grantee_name", "granted_by")
	if err != nil {
		return acl.Snapshot{}, err
	}
	r := newReading()
	r.Ends = map[string]string{}
	ends := map[string][]string{}
	for _, row := range table.Rows {
		member, ok := grantee(role, row)
		if !ok {
			r.skipped[fmt.Sprintf("to %s %q", typeKey(row.Get("granted_to")), row.Get("grantee_name"))]++
			continue
		}
		builtIn := role.typ == roleType && member.is(builtInHolder[role.name.Leaf()])
		r.add(acl.Entry{Subject: member.String(), Value: acl.Member}, builtIn || row.Get("granted_by") == "")
		ends[member.String()] = append(ends[member.String()], row.Get("expires_on"))
	}
	for member, times := range ends {
		// The longest of several grantors' copies counts.
		if slices.Contains(times, "") {
			continue
		}
		if err := r.addEnd(member, slices.Max(times)); err != nil {
			return acl.Snapshot{}, err
		}
	}
	return r.finish(), nil
}

// addEnd takes a timestamp as seconds since the epoch, or as text that starts with the date.
func (r *reading) addEnd(member, shown string) error {
	end, err := time.Parse(time.DateOnly, shown[:min(len(shown), len(time.DateOnly))])
	if err != nil {
		var seconds int64
		if _, err := fmt.Sscanf(shown, "%d", &seconds); err != nil {
			return fmt.Errorf("cannot read when the membership of %s ends: expires_on is %q", member, shown)
		}
		end = time.Unix(seconds, 0)
	}
	// A membership that still shows has not ended, whatever the two clocks say.
	r.Ends[member] = max(end.UTC().Format(time.DateOnly), time.Now().UTC().Format(time.DateOnly))
	r.Notices = append(r.Notices, fmt.Sprintf(
		"%s is a temporary member until %s; a spec that lists it without `expires` grants the role again after that", member, r.Ends[member]))
	return nil
}

func grantee(role principal, row sqlapi.Row) (principal, bool) {
	t, shown := typeShown(row.Get("granted_to")), row.Get("grantee_name")
	member := principal{t, ident.New(ident.Unquote(shown))}
	if t == databaseRoleType {
		member.name = sibling(role.name.Parts[0], shown)
	}
	return member, isPrincipal(t) && member.name.Check() == nil
}

// sibling reads the name of a database role as a grantee, which is always one
// of the database in question. Older releases name that database too.
func sibling(in, shown string) ident.Name {
	database := ident.New(in)
	for _, prefix := range []string{database.String(), database.SQL(), database.Leaf()} {
		if rest, ok := strings.CutPrefix(shown, prefix+"."); ok {
			return database.Child(ident.Unquote(rest))
		}
	}
	return database.Child(ident.Unquote(shown))
}
