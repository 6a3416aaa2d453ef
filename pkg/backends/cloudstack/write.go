package cloudstack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf16"

	"aclctl/pkg/acl"
)

// Check leaves authority to the write, so that a caller who may only read can plan.
func (b *backend) Check(_ context.Context, p acl.Part, seen acl.Snapshot, edits []acl.Edit, _ []acl.Ref) error {
	if seen.Frozen != "" {
		return errors.New(seen.Frozen)
	}
	var errs []error
	if p.Missing {
		errs = append(errs, checkNew(p.Object))
	}
	for _, e := range edits {
		if e.Op == acl.Add || e.Op == acl.Describe {
			errs = append(errs, checkStorable(fmt.Sprintf("the description of rule %q", e.Subject), e.Note))
		}
	}
	return errors.Join(errs...)
}

// checkStorable refuses what takes four bytes of UTF-8: the tables hold three.
func checkStorable(what, text string) error {
	for _, r := range text {
		if utf16.RuneLen(r) > 1 {
			return fmt.Errorf("%s holds %q, which CloudStack's database cannot store; remove it", what, r)
		}
	}
	return nil
}

var errStale = acl.Classify(acl.ErrTransient, errors.New("the rules changed since they were read"))

func (b *backend) Write(ctx context.Context, p acl.Part, seen acl.Snapshot, s acl.Step) error {
	if len(s.Edits) == 0 {
		return nil
	}
	roleID, err := b.resolve(ctx, p.Object)
	if err != nil {
		return err
	}
	e := s.Edits[0]
	ruleID, known := seen.Handles[strings.ToLower(e.Subject)]
	switch {
	case e.Op == acl.Move:
		return b.reorder(ctx, roleID, seen, s.After)
	case e.Op == acl.Describe:
		return b.replace(ctx, roleID, p.Type, s.After)
	case len(s.Edits) > 1:
		return fmt.Errorf("CloudStack takes one edit a request, not %d", len(s.Edits))
	case e.Op == acl.Add:
		params := url.Values{"roleid": {roleID}}
		setRule(params, "", e.Entry)
		_, err := send[struct{}](ctx, b.client, "createRolePermission", params)
		return explainWrite(err)
	case !known:
		return errStale
	case e.Op == acl.Change:
		return b.edit(ctx, "updateRolePermission", url.Values{"roleid": {roleID}, "ruleid": {ruleID}, "permission": {e.Value}})
	case e.Op == acl.Remove:
		return b.edit(ctx, "deleteRolePermission", url.Values{"id": {ruleID}})
	}
	return fmt.Errorf("cannot %s a rule", e.Op)
}

func setRule(params url.Values, prefix string, e acl.Entry) {
	params.Set(prefix+"rule", e.Subject)
	params.Set(prefix+"permission", e.Value)
	if e.Note != "" {
		params.Set(prefix+"description", e.Note)
	}
}

func (b *backend) reorder(ctx context.Context, roleID string, seen acl.Snapshot, order acl.State) error {
	ids := make([]string, len(order))
	for i, e := range order {
		if ids[i] = seen.Handles[strings.ToLower(e.Subject)]; ids[i] == "" {
			return errStale
		}
	}
	err := b.edit(ctx, "updateRolePermission", url.Values{"roleid": {roleID}, "ruleorder": {strings.Join(ids, ",")}})
	if refusalIn(err).status == statusInternal {
		// The server takes only the exact set of ids that it holds.
		return acl.Classify(acl.ErrTransient, err)
	}
	return err
}

// An acknowledgement is a boolean, or a string on old servers.
type acknowledgement struct{ Success any }

func (a acknowledgement) whole() bool { return a.Success != nil }

// edit sends a write that names rules by id.
func (b *backend) edit(ctx context.Context, command string, params url.Values) error {
	reply, err := send[acknowledgement](ctx, b.client, command, params)
	switch {
	case refusalIn(err).status == statusBadParameter:
		// Someone deleted a rule since the read.
		return acl.Classify(acl.ErrTransient, err)
	case err == nil && fmt.Sprint(reply.Success) != "true":
		return fmt.Errorf("the server answered %s with success: false, and gave no reason; see the management server's log", command)
	}
	return explainWrite(err)
}

// explainWrite tells apart the causes that share the statuses 530 and 531.
func explainWrite(err error) error {
	r := refusalIn(err)
	text := strings.ToLower(r.text)
	switch {
	case r.status != statusInternal && r.status != statusRefused:
		return err
	case strings.Contains(text, "already exists"), strings.Contains(text, "duplicate"):
		return acl.Classify(acl.ErrTransient, err)
	case strings.Contains(text, "dynamic"):
		return fmt.Errorf("%w; turn on the setting dynamic.apichecker.enabled", err)
	case r.status == statusRefused && !strings.Contains(text, "default role"):
		return denied(err)
	}
	return err
}

// replace rewrites a whole list in one transaction. The import resets what it is
// not told, and makes a second role if the name or the type is not the live one.
func (b *backend) replace(ctx context.Context, roleID, roleType string, rules acl.State) error {
	d, err := b.listRoles(ctx, roleType)
	if err != nil {
		return err
	}
	r, ok := d.byID[roleID]
	if !ok {
		return errNoRole
	}
	params := importOf(r.Name, r.Type, rules)
	params.Set("forced", "true")
	if r.Description != "" {
		params.Set("description", r.Description)
	}
	if r.IsPublic != nil {
		params.Set("ispublic", strconv.FormatBool(*r.IsPublic))
	}
	_, err = send[roleReply](ctx, b.client, "importRole", params)
	switch r := refusalIn(err); r.status {
	case http.StatusBadRequest:
		return fmt.Errorf("%w; this change of description takes all %d rules in one request, so raise the server's request.max.form.keys, or allow the caller listApis", err, len(rules))
	case statusNotAllowed:
		return acl.Classify(acl.ErrDenied, fmt.Errorf("%w; to change a description, the caller needs listApis or else importRole", &r))
	}
	return explainWrite(err)
}
