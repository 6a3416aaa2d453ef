package cloudstack

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

const longestText = 255

type request struct {
	form   url.Values        // as sent, for the signature
	params map[string]string // by lower-cased name
	caller *account
}

func newRequest(form url.Values) request {
	q := request{form: form, params: make(map[string]string, len(form))}
	for name := range form {
		q.params[strings.ToLower(name)] = form.Get(name)
	}
	return q
}

func (q request) get(name string) string { return q.params[name] }

func (q request) has(name string) bool {
	_, sent := q.params[name]
	return sent
}

func (q request) flag(name string) bool { return strings.EqualFold(q.get(name), "true") }

func (q request) private() bool { return q.has("ispublic") && !q.flag("ispublic") }

// roleType gives the type in the server's spelling, or "" if none was sent.
func (q request) roleType() (string, *failure) {
	sent := q.get("type")
	if sent == "" {
		return "", nil
	}
	i := slices.IndexFunc(roleTypes, func(t string) bool { return strings.EqualFold(t, sent) })
	if i < 0 {
		return "", fail(statusBadParameter, "Invalid role type: %s", sent)
	}
	return roleTypes[i], nil
}

func (q request) checkControlCharacters() *failure {
	for name, value := range q.params {
		if strings.ContainsFunc(value, func(c rune) bool { return c < ' ' && c != '\r' && c != '\n' || c == 0x7f }) {
			return fail(statusBadParameter, "Received value containing illegal ASCII non-printable characters for parameter %s", name)
		}
	}
	return nil
}

func (q request) require(names ...string) *failure {
	for _, name := range names {
		if q.get(name) == "" {
			return fail(statusBadParameter, "Unable to execute API command %s due to missing parameter %s", strings.ToLower(q.get("command")), name)
		}
	}
	return nil
}

// storable checks text that is bound for a column of 3-byte UTF-8.
func (q request) storable(names ...string) *failure {
	for _, name := range names {
		text := []rune(q.get(name))
		units := len(utf16.Encode(text))
		if units > longestText {
			return fail(statusBadParameter, "Value greater than max allowed length %d for param: %s", longestText, name)
		}
		if units > len(text) {
			return fail(statusInternal, "DB Exception: Incorrect string value for column '%s'", name)
		}
	}
	return nil
}

func unknownID(name, id string) *failure {
	return fail(statusBadParameter, "Invalid parameter %s value=%s due to incorrect long value format, or entity does not exist", name, id)
}

// page cuts out the page that a request asks for: the first, if it names none.
func page[T any](q request, items []T, quirks Quirks) ([]T, *failure) {
	largest := cmp.Or(quirks.PageSize, 500)
	if q.get("pagesize") == "-1" && !q.has("page") {
		return items, nil
	}
	if !q.has("page") && !q.has("pagesize") {
		return items[:min(largest, len(items))], nil
	}
	number, badNumber := strconv.ParseInt(q.get("page"), 10, 32)
	size, badSize := strconv.Atoi(q.get("pagesize"))
	if badNumber != nil || badSize != nil || number < 1 || size < 1 {
		return nil, fail(statusBadParameter, `"page" and "pagesize" must be specified together, as positive numbers`)
	}
	if size > largest {
		return nil, fail(statusBadParameter, "Page size can't exceed max allowed page size value: %d", largest)
	}
	start := min(int(number-1)*size, len(items))
	return items[start:min(start+size, len(items))], nil
}
