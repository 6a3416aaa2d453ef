package cloudstack

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// asJava turns Go's escaping into that of the server, which escapes the values
// again to check a signature.
var asJava = strings.NewReplacer("+", "%20", "%2A", "*", "~", "%7E")

// sign sorts by name before it lowers the case, and leaves names unescaped.
func sign(form url.Values, secret string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(form)) {
		pairs = append(pairs, name+"="+asJava.Replace(url.QueryEscape(form.Get(name))))
	}
	mac := hmac.New(sha1.New, []byte(secret))
	mac.Write([]byte(strings.ToLower(strings.Join(pairs, "&"))))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
