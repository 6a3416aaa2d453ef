package cloudstack

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"aclctl/pkg/acl"
)

// importKeys is what rules may take of the 1000 form keys that every server accepts.
const importKeys = 988

type roleReply struct{ Role struct{ ID string } }

func (r roleReply) whole() bool { return r.Role.ID != "" }

func checkNew(o acl.Object) error {
	if o.Type == "" {
		return fmt.Errorf("the role does not exist; correct its name, or add type: to create it (one of %s)", strings.Join(roleTypes, ", "))
	}
	return checkStorable("the role's name", o.Name)
}

func (b *backend) Create(ctx context.Context, o acl.Object, first acl.State) (acl.Object, error) {
	if err := checkNew(o); err != nil {
		return acl.Object{}, err
	}
	id, err := b.create(ctx, o, first)
	if err != nil {
		return acl.Object{}, err
	}
	o.ID, o.Missing = id, false
	return o, nil
}

func (b *backend) create(ctx context.Context, o acl.Object, first acl.State) (string, error) {
	if id, err := b.resolve(ctx, o); !errors.Is(err, acl.ErrNotFound) {
		return id, err
	}
	if len(first) > 0 {
		// Unforced, an import never touches a role that exists.
		reply, err := send[roleReply](ctx, b.client, "importRole", importOf(o.Name, o.Type, fitting(first)))
		// It is also refused for a namesake of another type, which createRole allows.
		if !declined(err) {
			return reply.Role.ID, err
		}
		if id, err := b.resolve(ctx, o); !errors.Is(err, acl.ErrNotFound) {
			return id, err
		}
	}
	reply, err := send[roleReply](ctx, b.client, "createRole", url.Values{"name": {o.Name}, "type": {o.Type}})
	return reply.Role.ID, explainWrite(err)
}

// fitting gives the longest prefix that one import can carry.
func fitting(rules acl.State) acl.State {
	keys := 0
	for i, e := range rules {
		if keys += 2; e.Note != "" {
			keys++
		}
		if keys > importKeys {
			return rules[:i]
		}
	}
	return rules
}

func importOf(name, roleType string, rules acl.State) url.Values {
	params := url.Values{"name": {name}, "type": {roleType}}
	for i, e := range rules {
		setRule(params, fmt.Sprintf("rules[%d].", i), e)
	}
	return params
}
