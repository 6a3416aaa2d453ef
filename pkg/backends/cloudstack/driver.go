// Package cloudstack reads and writes the rules of Apache CloudStack account roles.
package cloudstack

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"

	"aclctl/pkg/acl"
)

const (
	backendName = "cloudstack"
	kindName    = "role"
	listKey     = "rules"
	// longestText bounds a name, a rule and a description, in UTF-16 units.
	longestText = 255
	adminType   = "Admin"
)

var roleTypes = []string{adminType, "ResourceAdmin", "DomainAdmin", "User"}

// Driver describes CloudStack account roles.
func Driver() *acl.Driver {
	return &acl.Driver{
		Name:    backendName,
		Qualify: func(principal string) string { return principal },
		Access:  accessRules(),
		Open:    open,
		Kinds: []*acl.Kind{{
			Backend:    backendName,
			Name:       kindName,
			Fold:       foldName,
			IgnoreCase: true,
			Types:      roleTypes,
			Creatable:  true,
			Holder:     true,
			Lists: []*acl.List{{
				Key:     listKey,
				Shape:   acl.Ordered,
				Values:  []string{acl.Allow, acl.Deny},
				Subject: checkRule,
				Value:   foldVerdict,
				Note:    func(text string) error { return checkText("description", text) },
			}},
		}},
	}
}

func foldName(pattern string) (string, error) {
	if strings.TrimSpace(pattern) == "" {
		return "", errors.New("the role's name is empty")
	}
	return pattern, checkText("role's name", acl.Unescape(pattern))
}

// checkRule keeps the spelling, as the server does.
func checkRule(text string) (string, error) {
	if text == "" {
		return "", errors.New(`the rule is empty; give an API name such as listZones, or "*" for all`)
	}
	for _, r := range text {
		if legal := r == '*' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'; !legal {
			return "", fmt.Errorf("rule %q holds %q; write one API name in letters and digits, with * as a wildcard", text, r)
		}
	}
	return text, checkText("rule", text)
}

func foldVerdict(word string) (string, error) {
	verdict := strings.ToLower(strings.TrimSpace(word))
	if verdict != acl.Allow && verdict != acl.Deny {
		return "", fmt.Errorf("a rule cannot %q; write allow or deny", word)
	}
	return verdict, nil
}

func checkText(what, text string) error {
	length := 0
	for _, r := range text {
		if (r < ' ' && r != '\n' && r != '\r') || r == 0x7f {
			return fmt.Errorf("the %s holds the control character %q, which CloudStack refuses; remove it", what, r)
		}
		length += utf16.RuneLen(r)
	}
	if length > longestText {
		return fmt.Errorf("the %s has %d characters and CloudStack stores %d; shorten it", what, length, longestText)
	}
	return nil
}
