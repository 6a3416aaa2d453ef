package sqlapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"aclctl/pkg/acl"
)

const (
	maxMessage = 400
	// shortestEcho is the length from which a piece of a token is hidden.
	shortestEcho = 8
	// roleNotGranted refuses a request whose role the user does not hold.
	roleNotGranted = "390186"
)

type reply struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Handle  string `json:"statementHandle"`
	Meta    *struct {
		Rows       *int                    `json:"numRows"`
		Columns    []struct{ Name string } `json:"rowType"`
		Partitions []struct{}              `json:"partitionInfo"`
	} `json:"resultSetMetaData"`
	Data [][]string `json:"data"`

	running bool
}

// A Table is a statement's whole result.
type Table struct {
	Columns []string
	Rows    []Row
}

// A Row finds its cells by name, because releases add and move columns.
type Row struct {
	index map[string]int
	cells []string
}

// Get takes a column's name in lower case. Null and absent cells are empty.
func (r Row) Get(column string) string {
	if i, ok := r.index[column]; ok {
		return r.cells[i]
	}
	return ""
}

// Is reads a flag, which is true or Y depending on the statement.
func (r Row) Is(column string) bool {
	cell := r.Get(column)
	return strings.EqualFold(cell, "true") || strings.EqualFold(cell, "Y")
}

func (r *reply) table(required []string) (*Table, error) {
	t, index := &Table{Rows: make([]Row, len(r.Data))}, map[string]int{}
	for i, column := range r.Meta.Columns {
		t.Columns, index[strings.ToLower(column.Name)] = append(t.Columns, column.Name), i
	}
	if len(index) == 0 {
		return nil, malformed("no columns")
	}
	for _, column := range required {
		if _, ok := index[column]; !ok {
			return nil, &Error{Message: "the result has no column " + column}
		}
	}
	if r.Meta.Rows == nil && r.Data == nil || r.Meta.Rows != nil && *r.Meta.Rows != len(r.Data) {
		return nil, malformed("the wrong number of rows")
	}
	for i, cells := range r.Data {
		if len(cells) < len(t.Columns) {
			return nil, malformed("a short row")
		}
		t.Rows[i] = Row{index, cells}
	}
	return t, nil
}

// NotExecuted is the code of a grant for which the role lacks authority.
const NotExecuted = "003102"

// An Error is a statement that Snowflake refused, or answered in another form
// than the one asked for. The Code may be empty.
type Error struct {
	Code, Message string
	// Exists settles "does not exist or not authorized" as the latter.
	Exists bool
}

func (e *Error) Error() string {
	return strings.TrimSpace("Snowflake error "+e.Code) + ": " + e.Message
}

// Is sorts the codes into the classes of package acl.
func (e *Error) Is(class error) bool {
	switch e.Code {
	case "002003", "002043":
		return e.Exists && class == acl.ErrDenied || !e.Exists && class == acl.ErrNotFound
	case "003001", "003011", "003012", NotExecuted, "003103", roleNotGranted:
		return class == acl.ErrDenied
	case "001003", "000002", "":
		return class == errors.ErrUnsupported
	}
	return false
}

// Refused tells a statement that Snowflake refused from one that got no answer.
func Refused(err error) bool {
	var refusal *Error
	return errors.As(err, &refusal)
}

func malformed(what string) error {
	return acl.Classify(acl.ErrTransient, fmt.Errorf("the reply is not a Snowflake result: it has %s; check the host and any proxy", what))
}

func (c *Client) decode(status int, content []byte, token string) (*reply, error) {
	r := &reply{running: status == http.StatusAccepted}
	err := json.Unmarshal(content, r)
	if status != http.StatusOK && !r.running {
		return nil, c.failure(status, scrub(r.Code, token), scrub(r.Message, token))
	}
	// A later partition may be the bare rows.
	if err != nil && json.Unmarshal(content, &r.Data) != nil {
		return nil, malformed("something other than the expected JSON")
	}
	if !r.running && r.Handle == "" && r.Meta == nil && r.Data == nil {
		return nil, malformed("no result")
	}
	return r, nil
}

func (c *Client) failure(status int, code, message string) error {
	if status == http.StatusUnprocessableEntity && code != "" {
		return &Error{Code: code, Message: message}
	}
	answer := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", c.Host, status, code))
	if status == http.StatusUnauthorized {
		// The message is left out, because it may echo any part of the token.
		return acl.Classify(acl.ErrDenied, fmt.Errorf("%s: the %s credentials were refused; check the account, the user, the authenticator and that the token or key is current", answer, c.credential.tokenType))
	}
	err := errors.New(strings.TrimSuffix(answer+": "+message, ": "))
	switch {
	case status == http.StatusNotImplemented:
		return &Error{Message: err.Error()}
	case status == http.StatusBadRequest && code != "":
		return &Error{Code: code, Message: message}
	case status == http.StatusForbidden:
		return acl.Classify(acl.ErrDenied, fmt.Errorf("%w; check that the SQL API is enabled and the network policy admits this address", err))
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return acl.Classify(acl.ErrTransient, err)
	}
	return err
}

var tokenLike = regexp.MustCompile(`[\w.:+/=-]+`)

// scrub makes service text one short line without any piece of the token.
func scrub(text, token string) string {
	text = strings.ReplaceAll(text, token, "[secret]")
	if len(text) > maxMessage {
		text = strings.ToValidUTF8(text[:maxMessage], "") + " …"
	}
	return tokenLike.ReplaceAllStringFunc(strings.Join(strings.Fields(text), " "), func(word string) string {
		for i := 0; i+shortestEcho <= len(word); i++ {
			if strings.Contains(token, word[i:i+shortestEcho]) {
				return "[secret]"
			}
		}
		return word
	})
}
