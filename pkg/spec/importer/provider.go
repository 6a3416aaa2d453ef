package importer

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A provider is one configuration of a Terraform provider: one login.
type provider struct {
	module, name, alias string
	// workspace is the id of a Databricks workspace. Recent releases record it,
	// and let one configuration reach several.
	workspace string
}

// providerAddress also takes the form of Terraform 0.12, which has no brackets.
var providerAddress = regexp.MustCompile(`^((?:module\.` + hclName + `\.)*)provider(?:\["[^"]*"\]|\.` + hclName + `)(?:\.(` + hclName + `))?$`)

func (r resource) provider() provider {
	var p provider
	p.name, _, _ = strings.Cut(r.instance.typ, "_")
	if parts := providerAddress.FindStringSubmatch(r.instance.provider); parts != nil {
		p.module, p.alias = strings.TrimSuffix(parts[1], "."), parts[2]
	} else if r.instance.provider != "" {
		*r.misfit = "provider"
	}
	config, _ := r.block("provider_config")
	if id := config.text("workspace_id"); plainID.MatchString(id) {
		p.workspace = id
	} else if id != "" {
		*r.misfit = "workspace_id"
	}
	return p
}

func dotted(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".")
}

func (p provider) String() string { return dotted(p.module, p.name, p.alias, p.workspace) }

// providersOf gives each resource's provider, with a workspace only where one
// configuration reaches several.
func providersOf(resources []resource) []provider {
	providers := make([]provider, len(resources))
	first, several := map[provider]string{}, map[provider]bool{}
	for i, r := range resources {
		providers[i] = r.provider()
		config, id := providers[i].config(), providers[i].workspace
		if earlier, ok := first[config]; !ok {
			first[config] = id
		} else if earlier != id {
			several[config] = true
		}
	}
	for i, p := range providers {
		if !several[p.config()] {
			providers[i] = p.config()
		}
	}
	return providers
}

func (p provider) config() provider {
	p.workspace = ""
	return p
}

// profiles holds the profile that stands for each provider.
type profiles map[provider]string

// assignProfiles keeps a provider's configurations apart, since the state does
// not say which of them reach the same service. A lone one needs no profile.
func assignProfiles(resources []resource, chosen map[string]string) (profiles, error) {
	providers, assigned := providersOf(resources), profiles{}
	for _, p := range providers {
		assigned[p] = ""
	}
	count := map[string]int{}
	var known []string
	for p := range assigned {
		count[p.name]++
		known = append(known, p.String())
	}
	slices.Sort(known)
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("--profile names %q, but the access in this state comes from: %s", name, strings.Join(known, ", "))
		}
	}
	for p := range assigned {
		if profile, ok := chosen[p.String()]; ok {
			assigned[p] = profile
		} else if count[p.name] > 1 {
			assigned[p] = dotted(p.module, p.alias, p.workspace)
		}
	}
	for i, r := range resources {
		p := providers[i]
		r.profile = assigned[p]
		if _, ok := chosen[p.String()]; !ok && r.profile != "" {
			r.about("provider "+p.String()).note(Differs, "its resources go by `profile: %s`; define that profile, or choose one with --profile %s=NAME", r.profile, p)
		}
	}
	return assigned, nil
}

// comment says where a document comes from.
func (assigned profiles) comment(at login) string {
	var names []string
	for p, profile := range assigned {
		if profile == at.profile && strings.HasPrefix(at.backend, p.name) {
			names = append(names, p.String())
		}
	}
	slices.Sort(names)
	return "Imported from Terraform's provider " + strings.Join(names, " and ") + "."
}
