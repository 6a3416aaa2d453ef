package unity

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// The last alternative makes any other character a token that no rule takes.
	sqlToken  = regexp.MustCompile("`(?:[^`]|``)+`" + `|'(?:[^'\\]|\\.)*'|:?\w+|<>|\S`)
	sqlWord   = regexp.MustCompile(`^\w+$`)
	sqlEscape = regexp.MustCompile(`\\(.)`)
)

// A condition tests a row, whose empty cells are NULL. A column beyond the
// row's end passes, so that a name's first parts can rule out a whole container.
type condition func(row []string) bool

type query struct {
	catalog string
	view    view
	columns []string
	where   condition
}

// A parser keeps its first error and takes no token after it.
type parser struct {
	tokens []string
	sub    submission
	view   view
	err    error
}

// parse takes SELECT columns FROM view [WHERE condition].
func parse(sub submission) (query, error) {
	p := &parser{tokens: sqlToken.FindAllString(sub.Statement, -1), sub: sub}
	q := query{where: func([]string) bool { return true }}
	p.expect("SELECT")
	if !p.take("*") {
		q.columns = separated(p, ",", p.identifier)
	}
	p.expect("FROM")
	q.catalog = p.from()
	if q.view = p.view; q.columns == nil {
		q.columns = q.view.columns
	}
	for _, name := range q.columns {
		p.column(name)
	}
	if p.take("WHERE") {
		q.where = p.or()
	}
	p.take(";")
	if len(p.tokens) > 0 {
		p.syntaxError()
	}
	return q, p.err
}

func separated[T any](p *parser, separator string, item func() T) []T {
	items := []T{item()}
	for p.take(separator) {
		items = append(items, item())
	}
	return items
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err, p.tokens = fmt.Errorf(format, args...), nil
	}
}

func (p *parser) syntaxError() { p.fail("[PARSE_SYNTAX_ERROR] Syntax error at or near '%s'", p.peek()) }

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) take(token string) bool {
	if len(p.tokens) == 0 || !strings.EqualFold(p.peek(), token) {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.syntaxError()
	}
}

func (p *parser) identifier() string {
	token := p.peek()
	name := strings.ToLower(token)
	if len(token) > 2 && token[0] == '`' {
		name = strings.ReplaceAll(name[1:len(name)-1], "``", "`")
	} else if !sqlWord.MatchString(token) {
		p.syntaxError()
	}
	p.expect(token)
	return name
}

// from resolves the view and gives its catalog.
func (p *parser) from() string {
	given := separated(p, ".", p.identifier)
	defaults := []string{strings.ToLower(p.sub.Catalog), strings.ToLower(p.sub.Schema)}
	name := append(defaults[:max(3-len(given), 0)], given...)
	var known bool
	if p.view, known = views[name[2]]; !known || len(name) != 3 || name[1] != "information_schema" {
		p.fail("[TABLE_OR_VIEW_NOT_FOUND] The table or view %s cannot be found", strings.Join(given, "."))
	}
	return name[0]
}

func (p *parser) column(name string) int {
	i := slices.Index(p.view.columns, name)
	if i < 0 {
		p.fail("[UNRESOLVED_COLUMN] A column with name `%s` cannot be resolved", name)
	}
	return i
}

func (p *parser) or() condition {
	terms := separated(p, "OR", p.and)
	return func(row []string) bool {
		return slices.ContainsFunc(terms, func(c condition) bool { return c(row) })
	}
}

func (p *parser) and() condition {
	terms := separated(p, "AND", p.term)
	return func(row []string) bool {
		return !slices.ContainsFunc(terms, func(c condition) bool { return !c(row) })
	}
}

func (p *parser) term() condition {
	if p.take("(") {
		inner := p.or()
		p.expect(")")
		return inner
	}
	i := p.column(p.identifier())
	test := p.comparison()
	return func(row []string) bool { return i >= len(row) || test(row[i]) }
}

func (p *parser) comparison() func(cell string) bool {
	var values []*string
	switch {
	case p.take("IS"):
		negated := p.take("NOT")
		p.expect("NULL")
		return func(cell string) bool { return (cell == "") != negated }
	case p.take("<>"):
		value := p.value()
		return func(cell string) bool { return cell != "" && value != nil && cell != *value }
	case p.take("IN"):
		p.expect("(")
		values = separated(p, ",", p.value)
		p.expect(")")
	default:
		p.expect("=")
		values = []*string{p.value()}
	}
	set := map[string]bool{}
	for _, value := range values {
		if value != nil {
			set[*value] = true
		}
	}
	return func(cell string) bool { return cell != "" && set[cell] }
}

// value takes a string, which escapes with backslashes, or a named parameter.
// NULL is nil.
func (p *parser) value() *string {
	token := p.peek()
	if len(token) < 2 || token[0] != '\'' && token[0] != ':' {
		p.syntaxError()
		return nil
	}
	p.expect(token)
	if token[0] == '\'' {
		text := sqlEscape.ReplaceAllString(token[1:len(token)-1], "$1")
		return &text
	}
	for _, parameter := range p.sub.Parameters {
		if parameter.Name == token[1:] {
			return parameter.Value
		}
	}
	p.fail("[UNBOUND_SQL_PARAMETER] Found the unbound parameter: %s", token[1:])
	return nil
}
