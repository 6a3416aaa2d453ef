package spec

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"gopkg.in/yaml.v3"
)

const (
	maxBytes = 64 << 20
	maxNodes = 5_000_000
	maxLinks = 20_000

	tooManyBytes = "the spec is larger than the limit of 64 MiB; use wildcards, or split it into separate spec sets"
	tooManyNodes = "the spec has more than the limit of 5 million nodes after aliases are expanded; use wildcards, and no alias inside its own anchor"
)

// A budget counts what all files of a run use of one limit.
type budget struct {
	limit int64
	used  atomic.Int64
}

func (b *budget) take(n int) bool { return b.used.Add(int64(n)) <= b.limit }

func (b *budget) spent() bool { return b.used.Load() > b.limit }

var errTooLarge = errors.New(tooManyBytes)

func readFile(path string, bytes *budget) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, bare(err)
	}
	defer file.Close()
	return readAll(file, bytes)
}

func readAll(r io.Reader, bytes *budget) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, bytes.limit-bytes.used.Load()+1))
	if !bytes.take(len(content)) {
		return nil, errTooLarge
	}
	return content, bare(err)
}

// A sizer counts nodes as if aliases were expanded, without expanding them.
type sizer map[*yaml.Node]int

func (s sizer) of(n *yaml.Node) int {
	if n.Alias != nil {
		return s[n.Alias]
	}
	if n.Anchor != "" {
		// Until its end is reached, an alias of it is endless.
		s[n] = maxNodes + 1
	}
	// A long text counts as several, or aliases could multiply it for free.
	size := 1 + len(n.Value)/256
	for _, child := range n.Content {
		size = min(size+s.of(child), maxNodes+1)
	}
	if n.Anchor != "" {
		s[n] = size
	}
	return size
}

// countTokens estimates a file's nodes. Parsing millions of them only to refuse
// the file would take many seconds and gigabytes.
func countTokens(text []byte) (count int) {
	// inItem holds from a "- " to the first key of its line.
	inScalar, inItem := false, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == ' ' || c == '\t' || c == '\r' || c == 0:
		case c == '#' && (!inScalar || text[i-1] == ' '):
			i = skipTo(text, i, '\n') - 1
		case c == '[' || c == '{':
			count, inScalar, inItem = count+1, false, false
		case c == '\n' || c == ',' || c == ']' || c == '}':
			inScalar, inItem = false, false
		case c == ':' && followedBy(text, i, " \r\n"):
			// An item with a key is a mapping, and a key that ends its line has a block.
			if inItem {
				count++
			}
			if followedBy(text, i, "\r\n") {
				count++
			}
			inScalar, inItem = false, false
		case inScalar:
		case c == '-' && followedBy(text, i, " "):
			inItem = true
		case c == '"' || c == '\'':
			count, i = count+1, skipTo(text, i, c)
		default:
			count, inScalar = count+1, true
		}
	}
	return count
}

func followedBy(text []byte, i int, chars string) bool {
	return i+1 < len(text) && strings.IndexByte(chars, text[i+1]) >= 0
}

func skipTo(text []byte, from int, c byte) int {
	if n := bytes.IndexByte(text[from+1:], c); n >= 0 {
		return from + 1 + n
	}
	return len(text)
}
