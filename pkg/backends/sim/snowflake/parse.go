package snowflake

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// An Error is a failed statement, which the API reports with status 422.
type Error struct{ Code, SQLState, Message string }

func (e *Error) Error() string { return e.Code + " (" + e.SQLState + "): " + e.Message }

// fail abandons the statement. Service.execute turns the panic into its result.
func fail(code, state, format string, args ...any) {
	panic(&Error{code, state, fmt.Sprintf(format, args...)})
}

var (
	tokenPattern = regexp.MustCompile(`^(?:\s+|--[^\n]*|(?s:/\*.*?\*/)|[A-Za-z_][A-Za-z0-9_$]*|\d+|"(?:[^"]|"")+"|'(?s:[^'\\]|''|\\.)*'|[.,();])`)
	plainPattern = regexp.MustCompile(`^[A-Z_][A-Z0-9_$]*$`)
	unescaper    = strings.NewReplacer(`''`, `'`, `\\`, `\`, `\n`, "\n", `\t`, "\t", `\`, "")
)

// A parser holds the tokens still to read. Words are in upper case, and
// quoted tokens keep their quotes, so that they never equal a keyword.
type parser struct {
	tokens     []string
	foldQuoted bool
}

func newParser(sql string) *parser {
	p := &parser{}
	for sql != "" {
		token := tokenPattern.FindString(sql)
		switch {
		case token == "":
			fail("001003", "42000", "SQL compilation error:\nparse error near '%.20s'.", sql)
		case token[0] == '"' || token[0] == '\'':
			p.tokens = append(p.tokens, token)
		case token[0] != '-' && token[0] != '/' && strings.TrimSpace(token) != "":
			p.tokens = append(p.tokens, strings.ToUpper(token))
		}
		sql = sql[len(token):]
	}
	if i := slices.Index(p.tokens, ";"); i >= 0 {
		if i != len(p.tokens)-1 {
			fail("000008", "0A000", "Actual statement count 2 did not match the desired statement count 1.")
		}
		p.tokens = p.tokens[:i]
	}
	return p
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return "<EOF>"
	}
	return p.tokens[0]
}

func (p *parser) require(ok bool) {
	if !ok {
		fail("001003", "42000", "SQL compilation error:\nsyntax error line 1: unexpected '%s'.", p.peek())
	}
}

func (p *parser) next() string {
	p.require(len(p.tokens) > 0)
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *parser) accept(phrase string) bool {
	words := strings.Fields(phrase)
	if len(p.tokens) < len(words) || !slices.Equal(p.tokens[:len(words)], words) {
		return false
	}
	p.tokens = p.tokens[len(words):]
	return true
}

func (p *parser) expect(phrase string) { p.require(p.accept(phrase)) }
func (p *parser) end()                 { p.require(len(p.tokens) == 0) }

var reserved = strings.Fields("ALL AND AS BY CREATE DELETE DROP FOR FROM GRANT GROUP IN INSERT NOT NULL OF ON OR ORDER REVOKE SELECT TABLE TO UPDATE WHERE WITH")

func (p *parser) identifier() string {
	id := p.peek()
	if id[0] == '"' {
		id = strings.ReplaceAll(id[1:len(id)-1], `""`, `"`)
		if p.foldQuoted {
			id = strings.ToUpper(id)
		}
	} else {
		p.require(plainPattern.MatchString(id) && !slices.Contains(reserved, id))
	}
	p.require(utf8.RuneCountInString(id) <= 255)
	p.next()
	return id
}

func (p *parser) literal() string {
	p.require(p.peek()[0] == '\'')
	token := p.next()
	return unescaper.Replace(token[1 : len(token)-1])
}

func (p *parser) number() int {
	n, err := strconv.Atoi(p.peek())
	p.require(err == nil)
	p.next()
	return n
}

// objectType reads the longest run of words that names a type.
func (p *parser) objectType(types map[string]*objectType) *objectType {
	for n := min(3, len(p.tokens)); n > 0; n-- {
		if t := types[strings.Join(p.tokens[:n], " ")]; t != nil {
			p.tokens = p.tokens[n:]
			return t
		}
	}
	p.require(false)
	return nil
}

// A ref names an object that may not exist.
type ref struct {
	typ      *objectType
	parts    []string
	args     []string
	external bool // a stage outside Snowflake
}

func (p *parser) ref(t *objectType) ref {
	r := ref{typ: t}
	if t.parts == 0 {
		return r
	}
	r.parts = []string{p.identifier()}
	for len(r.parts) < t.parts && p.accept(".") {
		r.parts = append(r.parts, p.identifier())
	}
	if len(r.parts) < t.parts {
		fail("090105", "22000", "This session does not have a current database. Use a qualified name.")
	}
	if t.isRoutine() {
		p.expect("(")
		for !p.accept(")") {
			p.require(len(r.args) == 0 || p.accept(","))
			r.args = append(r.args, p.dataType())
		}
	}
	return r
}

func (p *parser) dataType() string {
	name := p.next()
	if longer := name + " " + p.peek(); dataTypes[longer] != "" {
		name = name + " " + p.next()
	}
	p.require(dataTypes[name] != "")
	if p.accept("(") {
		p.number()
		if p.accept(",") {
			p.number()
		}
		p.expect(")")
	}
	return dataTypes[name]
}

// principal reads a grantee. Without a keyword it is a role.
func (p *parser) principal() ref {
	for _, name := range []string{"DATABASE ROLE", "ROLE", "USER"} {
		if p.accept(name) {
			return p.ref(typeNamed[name])
		}
	}
	return p.ref(typeNamed["ROLE"])
}

func (p *parser) container() ref {
	if p.accept("SCHEMA") {
		return p.ref(typeNamed["SCHEMA"])
	}
	p.expect("DATABASE")
	return p.ref(typeNamed["DATABASE"])
}

// privileges reads a list of privileges and the ON after it.
func (p *parser) privileges() []string {
	var list []string
	for {
		var words []string
		for p.peek() != "," && p.peek() != "ON" {
			p.require(p.peek() == "." || plainPattern.MatchString(p.peek()))
			words = append(words, p.next())
		}
		p.require(len(words) > 0)
		list = append(list, strings.ReplaceAll(strings.Join(words, " "), " . ", "."))
		if p.next() == "ON" {
			return list
		}
	}
}

// quote spells a stored name as SHOW GRANTS does.
func quote(part string) string {
	if plainPattern.MatchString(part) {
		return part
	}
	return `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
}

func dotted(parts []string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = quote(part)
	}
	return strings.Join(quoted, ".")
}

func (r ref) sqlName() string {
	if r.typ.isRoutine() {
		return dotted(r.parts) + "(" + strings.Join(r.args, ", ") + ")"
	}
	return dotted(r.parts)
}

func (r ref) leaf() string { return r.parts[len(r.parts)-1] }
