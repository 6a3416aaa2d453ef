package cloudstack

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
)

const longestExpiry = 15 * time.Minute

// Java's URLEncoder differs from Go's in these three characters.
var asJava = strings.NewReplacer("+", "%20", "%2A", "*", "~", "%7E")

// sign sorts the names as they were sent, before it lower-cases them.
func sign(form url.Values, secret string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(form)) {
		if !strings.EqualFold(name, "signature") {
			pairs = append(pairs, name+"="+asJava.Replace(url.QueryEscape(form.Get(name))))
		}
	}
	mac := hmac.New(sha1.New, []byte(secret))
	mac.Write([]byte(strings.ToLower(strings.Join(pairs, "&"))))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// authenticate returns the caller, or nil.
func (s *Service) authenticate(q request) *account {
	caller := s.byKey[q.get("apikey")]
	if caller == nil || !s.fresh(q) || q.get("signature") != sign(q.form, caller.secret) {
		return nil
	}
	return caller
}

func (s *Service) fresh(q request) bool {
	if q.get("signatureversion") != "3" {
		return !s.quirks.RequirePOST
	}
	for _, layout := range []string{"2006-01-02T15:04:05-0700", time.RFC3339} {
		if expires, err := time.Parse(layout, q.get("expires")); err == nil {
			left := expires.Sub(s.now())
			return left >= 0 && (!s.quirks.RequirePOST || left <= longestExpiry)
		}
	}
	return false
}
