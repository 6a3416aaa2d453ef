package cloudstack

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/ini.v1"

	"aclctl/pkg/acl"
)

type credentials struct{ url, key, secret string }

// variableSets are those of the Terraform provider, then those of the cs client.
var variableSets = [][3]string{
	{"CLOUDSTACK_API_URL", "CLOUDSTACK_API_KEY", "CLOUDSTACK_SECRET_KEY"},
	{"CLOUDSTACK_ENDPOINT", "CLOUDSTACK_KEY", "CLOUDSTACK_SECRET"},
}

var errUnconfigured = acl.Classify(acl.ErrUnconfigured, errors.New(
	"no CloudStack credentials; set CLOUDSTACK_API_URL, CLOUDSTACK_API_KEY and CLOUDSTACK_SECRET_KEY, or give a profile in ~/.cmk/config a url, an apikey and a secretkey"))

// findCredentials never takes the host from one source and a key from another.
func findCredentials(c acl.Config) (credentials, error) {
	if c.Profile != "" {
		return fromProfile(c.Home, c.Profile)
	}
	for _, names := range variableSets {
		found, unset := gather(names, func(name string) string { return c.Env[name] })
		if len(unset) == 0 {
			return found, nil
		}
		if len(unset) < len(names) {
			return credentials{}, fmt.Errorf("the CloudStack credentials are incomplete; also set %s", strings.Join(unset, " and "))
		}
	}
	return fromProfile(c.Home, "")
}

func gather(names [3]string, lookup func(string) string) (found credentials, unset []string) {
	for i, field := range []*string{&found.url, &found.key, &found.secret} {
		if *field = strings.TrimSpace(lookup(names[i])); *field == "" {
			unset = append(unset, names[i])
		}
	}
	return found, unset
}

// fromProfile reads the named profile of cmk, or else its current one.
func fromProfile(home, named string) (credentials, error) {
	file, err := loadProfiles(home)
	if err != nil {
		return credentials{}, err
	}
	name := cmp.Or(named, file.Section("").Key("profile").String())
	if named != "" && !file.HasSection(name) {
		return credentials{}, fmt.Errorf("~/.cmk/config has no profile %q; add it with cmk, or correct the name", name)
	}
	found, unset := gather([3]string{"url", "apikey", "secretkey"}, func(key string) string { return file.Section(name).Key(key).String() })
	switch {
	case named == "" && found.key == "" && found.secret == "":
		// cmk starts out with a profile for localhost that has no keys.
		return credentials{}, errUnconfigured
	case len(unset) > 0:
		return credentials{}, fmt.Errorf("profile %q in ~/.cmk/config has no %s; aclctl signs with API keys, so set url, apikey and secretkey", name, strings.Join(unset, " and no "))
	}
	return found, nil
}

func loadProfiles(home string) (*ini.File, error) {
	if home == "" {
		return ini.Empty(), nil
	}
	content, err := os.ReadFile(filepath.Join(home, ".cmk", "config"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read cmk's profiles: %w", err)
	}
	file, err := ini.Load(transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		// The parser's error quotes the line, which may hold a secret.
		return nil, errors.New("~/.cmk/config is not an INI file; each line must be [profile] or key = value")
	}
	return file, nil
}
