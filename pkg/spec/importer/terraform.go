package importer

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"aclctl/pkg/acl"
)

// TerraformOptions supply what a state does not record.
type TerraformOptions struct {
	// Profiles leads from a provider configuration, such as "databricks.prod",
	// to the profile that reaches the same service. An empty one is the default login.
	Profiles map[string]string
}

// A resource is an instance on its way into the draft.
type resource struct {
	*source
	attributes
	instance instance
	run      *terraformRun
}

type terraformRun struct {
	TerraformOptions
	// roles are CloudStack's, by id.
	roles map[string]cloudStackRole
}

// converters read the resources that give access.
var converters = map[string]func(resource){
	"databricks_grant":      resource.databricksGrant,
	"databricks_grants":     resource.databricksGrants,
	"databricks_secret_acl": resource.databricksSecretACL,

	"databricks_permissions":     resource.databricksPermissions,
	"cloudstack_role_permission": resource.cloudStackRules,

	"snowflake_grant_account_role":                resource.snowflakeMembership,
	"snowflake_grant_database_role":               resource.snowflakeMembership,
	"snowflake_role_grants":                       resource.snowflakeRoleGrants,
	"snowflake_grant_privileges_to_account_role":  resource.snowflakePrivileges,
	"snowflake_grant_privileges_to_database_role": resource.snowflakePrivileges,
	"snowflake_grant_privileges_to_role":          resource.snowflakePrivileges,
}

// roleConverters read the resources that make roles. Those are never whole: a
// spec neither describes nor drops a role, and other resources refer to it.
var roleConverters = map[string]func(resource){
	"cloudstack_role":         resource.cloudStackRole,
	"snowflake_role":          resource.snowflakeRole,
	"snowflake_account_role":  resource.snowflakeRole,
	"snowflake_database_role": resource.snowflakeRole,
}

func converter(typ string) func(resource) {
	if _, ok := objectGrants[typ]; ok {
		return resource.snowflakeObjectGrant
	}
	if convert, ok := roleConverters[typ]; ok {
		return convert
	}
	return converters[typ]
}

// aboutAccess matches the providers' other resources that give access.
var aboutAccess = regexp.MustCompile(`^(snowflake_(grant_\w+|\w+_ownership_grant)|` +
	`(databricks|cloudstack)_(\w+_)?(grants?|permissions?|rule_set|entitlements|member|role|assignment)(_v\d+)?)$`)

// Terraform reads a state file, or what `terraform show -json` prints.
func Terraform(drivers acl.Drivers, f File, options TerraformOptions) (Result, error) {
	state, err := readState(f)
	if err != nil {
		return Result{}, err
	}
	d := &draft{drivers: drivers}
	all := state.instances()
	run := &terraformRun{options, cloudStackRoles(all)}
	var resources []resource
	for _, in := range all {
		from := &source{draft: d, pos: acl.Pos{File: f.Name}, name: in.address}
		switch {
		case in.data:
		case converter(in.typ) != nil:
			resources = append(resources, resource{from, newAttributes(in.attributes), in, run})
		case aboutAccess.MatchString(in.typ) && !strings.HasSuffix(in.typ, "_metastore_assignment"):
			from.about(in.block).lose("aclctl does not manage what a %s gives", in.typ)
		}
	}
	providers, err := assignProfiles(resources, options.Profiles)
	if err != nil {
		return Result{}, err
	}
	for _, r := range resources {
		r.convert()
	}
	result := d.result(providers.comment)
	result.Whole = wholeBlocks(resources)
	return result, nil
}

func (r resource) convert() {
	switch in := r.instance; {
	case in.deposed:
		r.lose("a deposed object, which Terraform has yet to destroy; run `terraform apply` first")
		return
	case in.block == "":
		r.withhold("this is not an address that Terraform writes; " + pullAdvice)
	case in.tainted:
		r.withhold("it is tainted, so the state may not say what is live; run `terraform apply` first")
	case in.sensitive:
		r.withhold("it holds a value that is marked sensitive; unmark it with nonsensitive(), or use `aclctl export`")
	}
	if r.instance.provider == "" && r.provider().workspace == "" {
		r.about("").note(Differs, "`terraform show -json` hides provider aliases, so each provider is taken to have one login; if it has more, %s", pullAdvice)
	}
	before := len(r.notices)
	converter(r.instance.typ)(r)
	if *r.misfit != "" && !r.withheld {
		r.notices = r.notices[:before]
		r.withhold(fmt.Sprintf("cannot read its %q, which no known release of the provider writes this way", *r.misfit))
	}
}

// differs makes a notice that is the same for all instances of the block.
func (r resource) differs(format string, args ...any) {
	r.about(r.instance.block).note(Differs, format, args...)
}

// declareRole leaves the role's mode to the resources that give access.
func (r resource) declareRole(c *claim) {
	c.modeless = true
	r.about(r.instance.typ).note(Differs, "the spec names these roles, but they stay in Terraform: aclctl neither describes nor drops a role")
}

// withhold keeps the resource out of the spec. It is still converted, so that
// no other resource on its object revokes what it gives.
func (r resource) withhold(why string) {
	r.lose("%s", why)
	r.withheld = true
}

// wholeBlocks goes by block, because `removed` takes no key of an instance.
func wholeBlocks(resources []resource) []string {
	whole := map[string]bool{}
	for _, r := range resources {
		sofar, seen := whole[r.instance.block]
		whole[r.instance.block] = (sofar || !seen) && !r.lost && roleConverters[r.instance.typ] == nil
	}
	maps.DeleteFunc(whole, func(_ string, ok bool) bool { return !ok })
	return slices.Sorted(maps.Keys(whole))
}

// Removed gives the blocks that make Terraform forget the whole resources.
func (r Result) Removed() string {
	var out strings.Builder
	out.WriteString("# aclctl manages these now. Delete their resource blocks, and Terraform 1.7 or\n# later forgets them without revoking anything.\n")
	for _, block := range r.Whole {
		fmt.Fprintf(&out, "\nremoved {\n  from = %s\n\n  lifecycle {\n    destroy = false\n  }\n}\n", block)
	}
	return out.String()
}
