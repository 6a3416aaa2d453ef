package login

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/databricks/databricks-sdk-go/config"

	"aclctl/pkg/acl"
)

const howToLogIn = "set DATABRICKS_HOST with DATABRICKS_TOKEN (or with DATABRICKS_CLIENT_ID and DATABRICKS_CLIENT_SECRET), or name a profile of ~/.databrickscfg"

// ambient settings describe the machine, so they apply to a named profile too.
var ambient = []string{"config_file", "databricks_cli_path", "actions_id_token_request_url", "actions_id_token_request_token"}

// settings fills in the SDK's configuration as the SDK would, but from c alone.
func settings(c acl.Config) (*config.Config, error) {
	cfg := &config.Config{
		Profile: cmp.Or(c.Profile, strings.TrimSpace(c.Env["DATABRICKS_CONFIG_PROFILE"])),
		Loaders: []config.Loader{loaded{}},
		// This bounds only the requests for an OAuth token.
		RetryTimeoutSeconds: 3,
	}
	if err := readEnv(cfg, c.Env); err != nil {
		return nil, err
	}
	if cfg.Profile != "" || (cfg.Host == "" && !hasCredentials(cfg)) {
		if err := readProfile(cfg, c.Home); err != nil {
			return nil, err
		}
	}
	switch {
	case cfg.Host == "" && hasCredentials(cfg):
		return nil, errors.New("there are Databricks credentials, but no host; " + howToLogIn)
	case cfg.Host == "":
		return nil, acl.Classify(acl.ErrUnconfigured, errors.New("no Databricks host is set; "+howToLogIn))
	}
	return cfg, chooseMethod(cfg)
}

func readEnv(cfg *config.Config, env map[string]string) error {
	named := cfg.Profile != ""
	for _, attr := range config.ConfigAttributes {
		if named && !slices.Contains(ambient, attr.Name) {
			continue
		}
		for _, name := range attr.EnvVars {
			value := strings.TrimSpace(env[name])
			if value != "" && attr.IsZero(cfg) && attr.SetS(cfg, value) != nil {
				return fmt.Errorf("%s is not a valid %s; correct or unset it", name, attr.Kind)
			}
		}
	}
	return nil
}

func readProfile(cfg *config.Config, home string) error {
	if rest, inHome := strings.CutPrefix(cmp.Or(cfg.ConfigFile, "~/.databrickscfg"), "~"); inHome {
		cfg.ConfigFile = ""
		if home != "" {
			cfg.ConfigFile = filepath.Join(home, rest)
		}
	}
	named, err := cfg.Profile != "", fs.ErrNotExist
	if cfg.ConfigFile != "" {
		err = config.ConfigFile.Configure(cfg)
	}
	var unreadable *fs.PathError
	switch {
	case err != nil && strings.HasPrefix(err.Error(), "cannot parse") && !errors.As(err, &unreadable):
		// The parser quotes the line, which may be a token.
		return fmt.Errorf("%s is not a valid profile file; each line must be [name] or key = value, in UTF-8", cfg.ConfigFile)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; correct the file or the profile's name", err)
	case named && cfg.Host == "":
		return fmt.Errorf("no host for profile %q in %s; add the profile with its host", cfg.Profile, cmp.Or(cfg.ConfigFile, "~/.databrickscfg"))
	}
	return nil
}

// chooseMethod names the way to log in where the settings leave no doubt. The
// SDK's chain would hide why that way failed, and go on to try others.
func chooseMethod(cfg *config.Config) error {
	if err := config.ConfigAttributes.Validate(cfg); err != nil {
		return fmt.Errorf("%w; keep one in %s, or choose with DATABRICKS_AUTH_TYPE (auth_type in a profile)", err, source(cfg))
	}
	switch {
	case cfg.AuthType != "":
	case cfg.Token != "":
		cfg.AuthType = "pat"
	case cfg.ClientSecret != "":
		cfg.AuthType = "oauth-m2m"
	}
	if (cfg.AuthType == "pat" && cfg.Token == "") || (cfg.AuthType == "oauth-m2m" && (cfg.ClientID == "" || cfg.ClientSecret == "")) {
		return fmt.Errorf("the Databricks credentials for %s are incomplete; %s", cfg.AuthType, howToLogIn)
	}
	if cfg.AuthType == "pat" {
		// The host's metadata holds only hints for OAuth.
		cfg.HostMetadataResolver = func(context.Context, string) (*config.HostMetadata, error) { return nil, nil }
	}
	return nil
}

// hasCredentials passes over variables such as ARM_CLIENT_ID, which other tools set too.
func hasCredentials(cfg *config.Config) bool {
	return cfg.Token+cfg.ClientID+cfg.ClientSecret+cfg.Username+cfg.Password != ""
}

func secrets(cfg *config.Config) []string {
	all := []string{cfg.ActionsIDTokenRequestToken}
	if cfg.ClientSecret != "" {
		// This is how it travels, and so how a proxy would echo it.
		all = append(all, base64.StdEncoding.EncodeToString([]byte(url.QueryEscape(cfg.ClientID)+":"+url.QueryEscape(cfg.ClientSecret))))
	}
	for _, attr := range config.ConfigAttributes {
		if attr.Sensitive {
			all = append(all, attr.GetString(cfg))
		}
	}
	return all
}

// source says where the settings came from.
func source(cfg *config.Config) string {
	if cfg.Profile != "" {
		return fmt.Sprintf("profile %q in %s", cfg.Profile, cmp.Or(cfg.ConfigFile, "~/.databrickscfg"))
	}
	return "DATABRICKS_HOST and its credentials (DATABRICKS_TOKEN, or DATABRICKS_CLIENT_ID and DATABRICKS_CLIENT_SECRET)"
}

// loaded keeps the SDK from reading the process's own environment and files.
type loaded struct{}

func (loaded) Name() string                   { return "aclctl" }
func (loaded) Configure(*config.Config) error { return nil }
