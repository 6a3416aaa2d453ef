package sqlapi

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"aclctl/pkg/acl"
)

// settings are one connection's values, under the Snowflake CLI's keys.
type settings map[string]string

var (
	credentialKeys = []string{"token", "token_file_path", "password", "private_key_file", "private_key_path", "private_key_raw"}
	settingKeys    = append([]string{
		"account", "user", "role", "host", "port", "protocol", "authenticator", "private_key_file_pwd", "private_key_passphrase",
	}, credentialKeys...)
)

func (s settings) hasCredential() bool {
	return slices.ContainsFunc(credentialKeys, func(key string) bool { return s[key] != "" })
}

func fromEnv(env map[string]string, prefix string, keys []string) settings {
	s := settings{}
	for _, key := range keys {
		if value := env[strings.ToUpper(prefix+key)]; value != "" {
			s[key] = value
		}
	}
	return s
}

func connectionPrefix(name string) string { return "SNOWFLAKE_CONNECTIONS_" + name + "_" }

// loadSettings follows the Snowflake CLI, where the generic variables come last.
func loadSettings(c acl.Config) (settings, error) {
	files, err := readFiles(configDir(c))
	if err != nil {
		return nil, err
	}
	if c.Profile != "" {
		return files.profile(c.Profile, c.Env)
	}
	chosen := cmp.Or(c.Env["SNOWFLAKE_DEFAULT_CONNECTION_NAME"], files.defaultName)
	name := cmp.Or(chosen, "default")
	own := fromEnv(c.Env, connectionPrefix(name), settingKeys)
	if name != "default" && files.connections[name] == nil && len(own) == 0 {
		return nil, files.lacks(name)
	}
	s := fromEnv(c.Env, "SNOWFLAKE_", settingKeys)
	maps.Copy(s, files.connections[name])
	maps.Copy(s, own)
	if s["account"] == "" && s["host"] == "" && !s.hasCredential() {
		return nil, acl.Classify(acl.ErrUnconfigured, errors.New(
			"no Snowflake connection is set; set SNOWFLAKE_ACCOUNT and "+credentialAdvice+", or add a connection to ~/.snowflake/connections.toml"))
	}
	return s, nil
}

type files struct {
	defaultName string
	connections map[string]settings
}

// profile lets the environment override nothing. The connection's own
// variables define one that no file has, or give the secret that a file omits.
func (f files) profile(name string, env map[string]string) (settings, error) {
	s, prefix := f.connections[name], connectionPrefix(name)
	if s == nil {
		s = fromEnv(env, prefix, settingKeys)
	}
	if len(s) == 0 {
		return nil, f.lacks(name)
	}
	if !s.hasCredential() {
		maps.Copy(s, fromEnv(env, prefix, credentialKeys))
	}
	return s, nil
}

func (f files) lacks(name string) error {
	known := cmp.Or(strings.Join(slices.Sorted(maps.Keys(f.connections)), ", "), "none")
	return fmt.Errorf("no Snowflake connection is called %q (found: %s); add it to connections.toml in $SNOWFLAKE_HOME or ~/.snowflake", name, known)
}

func configDir(c acl.Config) string {
	if dir := c.Env["SNOWFLAKE_HOME"]; dir != "" || c.Home == "" {
		return expandHome(dir, c.Home)
	}
	dir := filepath.Join(c.Home, ".snowflake")
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(c.Home, "Library", "Application Support", "snowflake")
	case "windows":
		return filepath.Join(c.Home, "AppData", "Local", "snowflake")
	}
	return filepath.Join(cmp.Or(c.Env["XDG_CONFIG_HOME"], filepath.Join(c.Home, ".config")), "snowflake")
}

func expandHome(path, home string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok && home != "" {
		return filepath.Join(home, rest)
	}
	return path
}

func readFiles(dir string) (files, error) {
	if dir == "" {
		return files{}, nil
	}
	config, err := readTOML(filepath.Join(dir, "config.toml"))
	if err != nil {
		return files{}, err
	}
	tables, err := readTOML(filepath.Join(dir, "connections.toml"))
	if err != nil {
		return files{}, err
	}
	if tables == nil {
		tables, _ = config["connections"].(map[string]any)
	}
	f := files{connections: map[string]settings{}}
	f.defaultName, _ = config["default_connection_name"].(string)
	for name, table := range tables {
		if values, ok := table.(map[string]any); ok {
			f.connections[name] = settings{}
			for key, value := range values {
				f.connections[name][strings.ToLower(key)] = fmt.Sprint(value)
			}
		}
	}
	return f, nil
}

// readTOML gives nil for a file that does not exist.
func readTOML(path string) (map[string]any, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o022 != 0 {
		return nil, fmt.Errorf("%s: other users can change where this file sends credentials; run chmod 600 on it", path)
	}
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	content := map[string]any{}
	err = toml.Unmarshal(text, &content)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		// The parser's own message quotes the text, which may be a secret.
		return nil, fmt.Errorf("%s:%d: this is not valid TOML; write each key once, and text in quotes", path, syntax.Position.Line)
	}
	return content, err
}

// readText also reads what Windows saves: a byte order mark, or UTF-16.
func readText(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return content, err
}
