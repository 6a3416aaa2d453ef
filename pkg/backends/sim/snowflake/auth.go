package snowflake

import (
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// A Caller is a user with a default role and two dummy tokens.
type Caller struct {
	User, Role string // as SQL spells them
	Token      string // a programmatic access token, tied to Role
	OAuthToken string // good for any role that the user holds
}

type login struct {
	user, role  objectKey
	tokenType   string
	key         *rsa.PublicKey
	fingerprint string
}

// AddCaller grants a role to a user, creating either if need be, and issues tokens.
func (s *Service) AddCaller(user, role string) Caller {
	s.Create("USER", user)
	s.Create("ROLE", role)
	s.MustExec("GRANT ROLE " + role + " TO USER " + user)
	s.mu.Lock()
	defer s.mu.Unlock()
	n := strconv.Itoa(len(s.tokens)/2 + 1)
	c := Caller{User: user, Role: role, Token: "dummy-access-token-" + n, OAuthToken: "dummy-oauth-token-" + n}
	s.tokens[c.Token], s.tokens[c.OAuthToken] = c.login("PROGRAMMATIC_ACCESS_TOKEN"), c.login("OAUTH")
	return c
}

func (c Caller) login(tokenType string) login {
	return login{user: parseRef("USER", c.User).objectKey(), role: parseRef("ROLE", c.Role).objectKey(), tokenType: tokenType}
}

// SetPublicKey lets a caller log in with a JWT signed by the matching private key.
func (s *Service) SetPublicKey(c Caller, key *rsa.PublicKey) {
	der, err := x509.MarshalPKIXPublicKey(key)
	if err != nil {
		panic(err)
	}
	sum := sha256.Sum256(der)
	l := c.login("KEYPAIR_JWT")
	l.key, l.fingerprint = key, "SHA256:"+base64.StdEncoding.EncodeToString(sum[:])
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, account := range []string{Account, Locator} {
		s.subjects[account+"."+strings.ToUpper(parseRef("USER", c.User).leaf())] = l
	}
}

// Env is the environment in which the admin reaches the server at serverURL.
func (s *Service) Env(serverURL string) map[string]string { return s.Admin.Env(serverURL) }

// Env is the environment in which the caller reaches the server at serverURL.
func (c Caller) Env(serverURL string) map[string]string {
	u, err := url.Parse(serverURL)
	if err != nil {
		panic(err)
	}
	return map[string]string{
		"SNOWFLAKE_ACCOUNT": Account, "SNOWFLAKE_USER": c.User, "SNOWFLAKE_ROLE": c.Role,
		"SNOWFLAKE_PROTOCOL": u.Scheme, "SNOWFLAKE_HOST": u.Hostname(), "SNOWFLAKE_PORT": u.Port(),
		"SNOWFLAKE_AUTHENTICATOR": "PROGRAMMATIC_ACCESS_TOKEN", "SNOWFLAKE_TOKEN": c.Token,
	}
}

func (s *Service) authenticate(r *http.Request) (login, bool) {
	token, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	l, ok := s.tokens[token]
	if !ok {
		l, ok = s.verifyJWT(token)
	}
	declared := r.Header.Get("X-Snowflake-Authorization-Token-Type")
	ok = ok && bearer && (declared == "" || declared == l.tokenType) && s.objects[l.user] != nil
	// A programmatic access token dies with the grant of its role.
	return l, ok && (l.tokenType != "PROGRAMMATIC_ACCESS_TOKEN" || s.closure(s.objects[l.user])[s.objects[l.role]])
}

func (s *Service) verifyJWT(token string) (login, bool) {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) {
		l, known := s.subjects[claims.Subject]
		if !known || claims.Issuer != claims.Subject+"."+l.fingerprint {
			return nil, errors.New("unknown subject or key")
		}
		return l.key, nil
	}, jwt.WithValidMethods([]string{"RS256"}), jwt.WithExpirationRequired(), jwt.WithIssuedAt())
	return s.subjects[claims.Subject], err == nil && claims.IssuedAt != nil && time.Since(claims.IssuedAt.Time) < time.Hour
}

// assume picks a request's role by its stored name, or nil if it is not allowed.
func (s *Service) assume(l login, name string) *object {
	held, usual := s.closure(s.objects[l.user]), s.objects[l.role]
	switch role := s.role(name); {
	case name == "" && held[usual]:
		return usual
	case name == "":
		return s.role("PUBLIC")
	case held[role] && (role == usual || l.tokenType != "PROGRAMMATIC_ACCESS_TOKEN"):
		return role
	}
	return nil
}
