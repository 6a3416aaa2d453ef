// Package snowflake reads and writes the members and privileges of Snowflake's
// roles through the SQL API.
package snowflake

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"aclctl/pkg/acl"
)

const (
	backendName   = "snowflake"
	membersKey    = "members"
	privilegesKey = "privileges"
)

// Driver describes Snowflake.
func Driver() *acl.Driver {
	return &acl.Driver{
		Name:    backendName,
		Kinds:   kinds(),
		Qualify: func(principal string) string { return principal },
		Access:  accessRules(),
		Open:    open,
	}
}

var kinds = sync.OnceValue(func() []*acl.Kind {
	lists := []*acl.List{
		{Key: membersKey, Values: []string{acl.Member}, Subject: foldMember, Value: foldMembership},
		{Key: privilegesKey, Subject: foldSubject, Value: foldPrivilege, Target: target, Requires: requires, Producers: producers},
	}
	all := []*acl.Kind{roleType.kind, databaseRoleType.kind}
	for _, k := range all {
		k.Creatable, k.Holder, k.Lists = true, true, lists
	}
	for _, t := range securables {
		if t == t.family() {
			all = append(all, t.kind)
		}
	}
	return slices.Clip(all)
})

func foldMembership(word string) (string, error) {
	if !strings.EqualFold(word, acl.Member) {
		return "", errors.New("a member has no privileges of its own here; list only its name")
	}
	return acl.Member, nil
}
