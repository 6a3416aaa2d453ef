package cloudstack

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
)

// CloudStack's own HTTP statuses.
const (
	statusBadParameter = 431
	statusNotAllowed   = 432
	statusInternal     = 530
	statusRefused      = 531
)

var exceptionCodes = map[int]int{statusBadParameter: 4350, statusInternal: 4250, statusRefused: 4365}

// A reply is what goes under the envelope's only key.
type reply map[string]any

type failure struct {
	status int
	text   string
}

func fail(status int, format string, args ...any) *failure {
	return &failure{status, fmt.Sprintf(format, args...)}
}

func (f *failure) reply() reply {
	body := reply{"uuidList": []string{}, "errorcode": f.status, "errortext": f.text}
	if code, ok := exceptionCodes[f.status]; ok {
		body["cserrorcode"] = code
	}
	return body
}

// listing gives an empty list neither a count nor an array.
func listing[T any](key string, count int, items []T) reply {
	if len(items) == 0 {
		return reply{}
	}
	return reply{"count": count, key: items}
}

func (s *Service) success(ok bool) reply {
	if s.quirks.StringSuccess {
		return reply{"success": strconv.FormatBool(ok)}
	}
	return reply{"success": ok}
}

func send(w http.ResponseWriter, q request, status int, key string, body reply) {
	// Replies hold only text, numbers and booleans, which always encode.
	data, _ := json.Marshal(map[string]reply{key: body})
	if q.get("response") == "json" {
		w.Header().Set("Content-Type", "application/json;charset=utf-8")
		w.WriteHeader(status)
		_, _ = w.Write(data)
		return
	}
	var tree map[string]any
	_ = json.Unmarshal(data, &tree)
	w.Header().Set("Content-Type", "text/xml;charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, xml.Header)
	writeXML(w, key, tree[key])
}

func writeXML(w io.Writer, name string, value any) {
	if items, ok := value.([]any); ok {
		for _, item := range items {
			writeXML(w, name, item)
		}
		return
	}
	fmt.Fprintf(w, "<%s>", name)
	if fields, ok := value.(map[string]any); ok {
		for _, field := range slices.Sorted(maps.Keys(fields)) {
			writeXML(w, field, fields[field])
		}
	} else {
		_ = xml.EscapeText(w, fmt.Append(nil, value))
	}
	fmt.Fprintf(w, "</%s>", name)
}
