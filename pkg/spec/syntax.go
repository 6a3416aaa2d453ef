package spec

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// documents parses a file, and returns the root of each document that is not
// empty. It returns false after an error that ends the reading.
func (r *reader) documents(content []byte, nodes *budget) ([]*yaml.Node, bool) {
	text, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), content)
	if err != nil {
		r.failAt(1, "encoding", "%v; save the file as UTF-8", err)
		return nil, false
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.ContainsFunc(line, isControl) {
			r.failAt(number, "encoding", "this line has a byte that is not UTF-8 text; save the file as UTF-8, without control characters")
			return nil, false
		}
	}
	var roots []*yaml.Node
	sizes := sizer{}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, true
		} else if err != nil {
			r.failSyntax(text, err)
			return nil, false
		}
		root := document.Content[0]
		if size := sizes.of(root); size > maxNodes {
			r.fail(root, "limit", tooManyNodes)
			return nil, false
		} else if !nodes.take(size) {
			return nil, false
		}
		if !isNull(root) {
			roots = append(roots, root)
		}
	}
}

func isControl(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }

func lineOf(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

var (
	syntaxError   = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
)

// slips are what people commonly type, and YAML refuses in words of its own.
var slips = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`^(<{7}|={7}|>{7})`), "this is a merge conflict marker; resolve the conflict"},
	{regexp.MustCompile("^```"), "this is a Markdown code fence; remove the line"},
	{regexp.MustCompile(`^%YAML`), "this names a YAML version; remove the line"},
	{regexp.MustCompile(`^ *\t *\S`), "this line is indented with a tab; use spaces"},
	{regexp.MustCompile(`^[^#]*\x{a0}`), "this line has a no-break space; replace it with an ordinary one"},
	{regexp.MustCompile(`^[^#"']*[\[{,] *[^\]}"']*\$\{`), `inside [] or {}, put a variable in quotes, as in "${name}"`},
	{regexp.MustCompile("^[^#\"']*(^|: |- |[\\[{,]) *(\\*($|\\W|\\w+[.*])|[@`%])"), "a name that starts with *, @, % or ` needs quotes, as in \"*\""},
	{regexp.MustCompile(`^[^#']*"[^"]*\\\*`), `in double quotes a backslash starts an escape; use single quotes, as in 'a\*b'`},
}

func (r *reader) failSyntax(text []byte, err error) {
	line, cause := 1, err.Error()
	if m := syntaxError.FindStringSubmatch(cause); m != nil {
		n, _ := strconv.Atoi(m[1])
		line, cause = cmp.Or(n, 1), m[2]
	}
	if m := unknownAnchor.FindStringSubmatch(cause); m != nil {
		at := max(bytes.Index(text, []byte("*"+m[1])), 0)
		r.failAt(lineOf(text, at), "syntax", "no anchor &%s stands before *%s; if this is a wildcard, put the name in quotes", m[1], m[1])
		return
	}
	lines := bytes.SplitAfter(text, []byte("\n"))
	line = firstFailing(lines, line, err)
	// A line that lacks its colon is noticed only on the next one.
	for n := line; n >= max(line-1, 1); n-- {
		for _, slip := range slips {
			if slip.pattern.Match(bytes.TrimRight(lines[n-1], "\r\n")) {
				r.failAt(n, "syntax", "invalid YAML: %s", slip.advice)
				return
			}
		}
	}
	r.failAt(line, "syntax", "invalid YAML: %s; check the indentation, brackets and quotes", cause)
}

// firstFailing finds the line with which the error appears. The parser names
// only where the enclosing block starts, which can be the top of the file.
func firstFailing(lines [][]byte, from int, failure error) int {
	// Each try is a parse, which a very long file is spared.
	const most = 20_000
	if from = min(from, len(lines)); len(lines) > most {
		return from
	}
	return from + sort.Search(len(lines)-from, func(n int) bool {
		decoder := yaml.NewDecoder(bytes.NewReader(bytes.Join(lines[:from+n], nil)))
		for {
			if err := decoder.Decode(&yaml.Node{}); err != nil {
				return err.Error() == failure.Error()
			}
		}
	})
}
