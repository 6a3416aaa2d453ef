package sqlapi

import (
	"cmp"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/youmark/pkcs8"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/snowflake/ident"
	"aclctl/pkg/backends/wire"
)

const (
	domain           = ".snowflakecomputing.com"
	accessToken      = "PROGRAMMATIC_ACCESS_TOKEN"
	credentialAdvice = "either SNOWFLAKE_TOKEN, or SNOWFLAKE_USER and SNOWFLAKE_PRIVATE_KEY_FILE"
	// Snowflake accepts a JWT for an hour at most.
	jwtLifetime = 50 * time.Minute
)

var (
	accountForm = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
	tokenForm   = regexp.MustCompile(`^[!-~]+$`)
)

func (s settings) text(key string) string { return strings.TrimSpace(s[key]) }

// account gives the account as its URL spells it.
func (s settings) account() (string, error) {
	account := strings.TrimPrefix(strings.ToLower(s.text("account")), "https://")
	account = strings.TrimSuffix(strings.TrimSuffix(account, "/"), domain)
	if !accountForm.MatchString(account) {
		return "", errors.New("the Snowflake account is missing or malformed; set SNOWFLAKE_ACCOUNT, or the connection's account, to ORGANIZATION-ACCOUNT")
	}
	// A region has a hyphen, or a cloud after it. An account's name has neither.
	if org, name, ok := strings.Cut(account, "."); ok && !strings.ContainsAny(name, "-.") && name != "privatelink" {
		return org + "-" + name, nil
	}
	return account, nil
}

func (s settings) host() (*url.URL, error) {
	address := s.text("host")
	if address == "" {
		account, err := s.account()
		if err != nil {
			return nil, err
		}
		address = account + domain
	}
	if !strings.Contains(address, "://") {
		address = cmp.Or(s.text("protocol"), "https") + "://" + address
	}
	u, err := wire.ParseHost(address)
	if err != nil || s.text("port") == "" || u.Port() != "" {
		return u, err
	}
	return wire.ParseHost(u.Scheme + "://" + net.JoinHostPort(u.Hostname(), s.text("port")))
}

// role gives the stored name, which is what the API takes.
func (s settings) role() string {
	role := s.text("role")
	if ident.IsBare(role) {
		return strings.ToUpper(role)
	}
	return ident.Unquote(role)
}

// A credential gives the bearer token for each request.
type credential struct {
	tokenType string
	token     func() (string, error)
}

func (s settings) credential(c acl.Config) (credential, error) {
	hasKey := cmp.Or(s["private_key_file"], s["private_key_path"], s["private_key_raw"]) != ""
	hasToken := cmp.Or(s["token"], s["token_file_path"]) != ""
	method := strings.ToUpper(s.text("authenticator"))
	unstated := method == "" || method == "SNOWFLAKE"
	switch {
	case method == "SNOWFLAKE_JWT", unstated && hasKey:
		return s.keyPair(c)
	case method == "OAUTH", method == accessToken:
		return s.bearer(method, c.Home)
	case unstated && hasToken:
		return s.bearer(accessToken, c.Home)
	case !unstated:
		return credential{}, errors.New("the SQL API cannot log in with this authenticator; use SNOWFLAKE_JWT, PROGRAMMATIC_ACCESS_TOKEN or OAUTH")
	case s["password"] != "":
		return credential{}, errors.New("the SQL API has no password login; use a key pair or a token, or set the authenticator to " + accessToken + " if the password is one")
	}
	return credential{}, errors.New("the Snowflake connection has no credentials; set " + credentialAdvice + ", or in a profile token or private_key_file")
}

func (s settings) bearer(tokenType, home string) (credential, error) {
	token := s.text("token")
	if path := s.text("token_file_path"); token == "" && path != "" {
		content, err := readSecret("token_file_path", path, home)
		if err != nil {
			return credential{}, err
		}
		token = strings.TrimSpace(string(content))
	}
	if token == "" && tokenType == accessToken {
		token = s.text("password")
	}
	if !tokenForm.MatchString(token) {
		return credential{}, errors.New("the Snowflake token is missing, or is not one line of plain ASCII; set SNOWFLAKE_TOKEN, or the connection's token or token_file_path")
	}
	return credential{tokenType, func() (string, error) { return token, nil }}, nil
}

// readSecret keeps the path out of its error: people paste the secret there.
func readSecret(key, path, home string) ([]byte, error) {
	content, err := readText(expandHome(path, home))
	if err != nil {
		return nil, fmt.Errorf("cannot read the file that the Snowflake setting %s names: %w", key, errors.Unwrap(err))
	}
	return content, nil
}

func (s settings) keyPair(c acl.Config) (credential, error) {
	account, err := s.account()
	if err != nil {
		return credential{}, err
	}
	if s.text("user") == "" {
		return credential{}, errors.New("a key pair needs its user; set SNOWFLAKE_USER, or the connection's user")
	}
	key, err := s.privateKey(c)
	if err != nil {
		return credential{}, err
	}
	public, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	if err != nil {
		return credential{}, err
	}
	account, _, _ = strings.Cut(account, ".")
	subject := strings.ToUpper(account + "." + ident.Unquote(s.text("user")))
	sum := sha256.Sum256(public)
	signer := &signer{key: key, subject: subject, issuer: subject + ".SHA256:" + base64.StdEncoding.EncodeToString(sum[:])}
	return credential{"KEYPAIR_JWT", signer.token}, nil
}

func (s settings) privateKey(c acl.Config) (key *rsa.PrivateKey, err error) {
	content := []byte(s.text("private_key_raw"))
	if path := cmp.Or(s.text("private_key_file"), s.text("private_key_path")); path != "" {
		if content, err = readSecret("private_key_file", path, c.Home); err != nil {
			return nil, err
		}
	}
	block, _ := pem.Decode(content)
	if block == nil {
		return nil, errors.New("the Snowflake private key is missing or not PEM; set SNOWFLAKE_PRIVATE_KEY_FILE, or the connection's private_key_file, to a file that starts with -----BEGIN")
	}
	switch block.Type {
	case "ENCRYPTED PRIVATE KEY":
		if key, err = pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes, []byte(s.passphrase(c))); err != nil {
			return nil, errors.New("cannot decrypt the Snowflake private key; set PRIVATE_KEY_PASSPHRASE to its passphrase")
		}
	case "RSA PRIVATE KEY":
		key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
	default:
		key, err = pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes)
	}
	if err != nil {
		return nil, errors.New("the Snowflake private key is not an RSA private key; convert it with openssl pkcs8 -topk8, and check that it is not the public half")
	}
	return key, nil
}

func (s settings) passphrase(c acl.Config) string {
	own, env := cmp.Or(s["private_key_file_pwd"], s["private_key_passphrase"]), c.Env["PRIVATE_KEY_PASSPHRASE"]
	if c.Profile != "" {
		return cmp.Or(own, env)
	}
	return cmp.Or(env, own)
}

// A signer renews its JWT at half its life, so that a long run outlasts one.
type signer struct {
	key             *rsa.PrivateKey
	subject, issuer string

	mu     sync.Mutex
	signed string
	renew  time.Time
}

func (s *signer) token() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := time.Now(); now.After(s.renew) {
		signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
			Issuer: s.issuer, Subject: s.subject,
			IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.Add(jwtLifetime)),
		}).SignedString(s.key)
		if err != nil {
			return "", err
		}
		s.signed, s.renew = signed, now.Add(jwtLifetime/2)
	}
	return s.signed, nil
}
