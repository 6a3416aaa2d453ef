package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"aclctl/cmd/aclctl/internal/render"
	"aclctl/pkg/acl"
	"aclctl/pkg/spec"
)

func (a *app) whoCanCommand() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "who-can KIND:NAME [PRIVILEGE]",
		Short: "List everyone with access to an object, and why",
		Long: `List everyone with effective access to an object, and the path that gives it:
a grant, a parent, ownership, an admin's rights, a nested group or role, or the
rule that matches first. It needs no spec, and nothing is written.`,
		Example: `  aclctl who-can table:shop.sales.orders SELECT
  aclctl who-can 'notebook:/Reports/Weekly sales' CAN_EDIT
  aclctl who-can snowflake/table:FINANCE.LEDGER.PAYROLL -o csv
  aclctl who-can api:destroyVirtualMachine`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) > 2 {
				return errors.New("name one object and at most one privilege, in quotes if it has a space, as in `aclctl who-can table:shop.sales.orders SELECT`")
			}
			return nil
		},
		ValidArgsFunction: a.completeKinds,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runWhoCan(cmd.Context(), f, args[0], strings.Join(args[1:], ""))
		},
	}
	a.addAnswerFlags(cmd, &f)
	return cmd
}

func (a *app) runWhoCan(ctx context.Context, f auditFlags, object, word string) error {
	engine, err := a.engine(f.serviceFlags)
	if err != nil {
		return err
	}
	if f.Objects, err = a.objectsAndCalls([]string{object}); err != nil {
		return err
	}
	// A privilege that only one service has also says which service is meant.
	wanted := map[*acl.Kind]string{}
	var refusal error
	f.Objects[0] = slices.DeleteFunc(f.Objects[0], func(s acl.Selector) bool {
		wanted[s.Kind], err = privilegeOf(a.drivers.Named(s.Kind.Backend), s.Kind, word)
		refusal = cmp.Or(refusal, err)
		return err != nil
	})
	if len(f.Objects[0]) == 0 {
		return refusal
	}
	answer, err := engine.WhoCan(ctx, f.Scope, wanted)
	if err != nil {
		return err
	}
	return a.printAnswer(answer, render.WhoCanView, f.output)
}

// privilegeOf gives the service's spelling of a word from the command line.
func privilegeOf(d *acl.Driver, kind *acl.Kind, word string) (string, error) {
	switch lower := strings.ToLower(word); {
	case word == "":
		return "", nil
	case kind == d.Access.Calls:
		return "", fmt.Errorf("a call has no privileges; leave out %q", word)
	case slices.Contains([]string{acl.Owner, "ownership", "is_owner"}, lower):
		return acl.Owner, nil
	case kind.Holder && lower == acl.Member:
		return acl.Member, nil
	case kind.Holder:
		return "", fmt.Errorf("a %s has only members and an owner; write member or owner, or leave out %q", kind.Name, word)
	}
	list, known := privilegesOf(d, kind)
	bare, raw := strings.CutPrefix(word, "raw:")
	value, err := list.Value(bare)
	if err == nil && !raw && !slices.Contains(known, value) {
		err = fmt.Errorf("unknown privilege %q on a %s; %s", word, kind.Name, spec.Suggest(value, known))
	}
	return value, err
}

// privilegesOf gives the list that spells a kind's privileges, and the known ones.
func privilegesOf(d *acl.Driver, kind *acl.Kind) (list *acl.List, known []string) {
	if len(kind.Lists) > 0 {
		return kind.Lists[0], kind.Lists[0].Values
	}
	for _, holder := range d.Kinds {
		if i := slices.IndexFunc(holder.Lists, (*acl.List).Held); i >= 0 {
			list = holder.Lists[i]
		}
	}
	return list, kind.Privileges
}
