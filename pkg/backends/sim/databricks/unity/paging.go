package unity

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"sort"
	"strconv"

	"aclctl/pkg/backends/sim/databricks"
)

const tokenFormat = "%x-%x-%t"

// paging is how one route pages.
type paging struct {
	parameter string
	// absent is the size without the parameter, usual the size for 0.
	absent, usual, least, most int
}

const everything = math.MaxInt

// A cursor is a place in a read. It holds a rank and not an offset, so that
// dropping an item never makes a reader miss another.
type cursor struct {
	seed, from uint64
	size       int
	empty      bool // whether this page is to be an empty one
	emptyNext  bool
}

func (s *Service) cursor(query url.Values, p paging) (cursor, *databricks.Error) {
	c := cursor{seed: s.next(), size: p.absent}
	if query.Has(p.parameter) {
		size, err := strconv.Atoi(query.Get(p.parameter))
		if err != nil || size != 0 && size < p.least {
			return c, databricks.Invalid("%s must be 0 or at least %d.", p.parameter, p.least)
		}
		c.size = min(cmp.Or(size, p.usual), p.most)
	}
	if c.size != everything {
		c.size = min(c.size, cmp.Or(s.quirks.PageSize, c.size))
		c.empty, c.emptyNext = s.quirks.EmptyPages, s.quirks.EmptyPages
	}
	if token := query.Get("page_token"); token != "" {
		if _, err := fmt.Sscanf(token, tokenFormat, &c.seed, &c.from, &c.empty); err != nil {
			return c, databricks.Invalid("The page token is not valid.")
		}
	}
	return c, nil
}

// page builds one reply from items sorted by rank. show leaves an item out by
// returning nil.
func page[T any](c cursor, field string, items []T, rank func(T) uint64, show func(T) fields) fields {
	if c.empty {
		return fields{"next_page_token": fmt.Sprintf(tokenFormat, c.seed, c.from, false)}
	}
	reply := fields{}
	var shown []fields
	for _, item := range items[sort.Search(len(items), func(i int) bool { return rank(items[i]) >= c.from }):] {
		if len(shown) == c.size {
			reply["next_page_token"] = fmt.Sprintf(tokenFormat, c.seed, rank(item), c.emptyNext)
			break
		}
		if f := show(item); f != nil {
			shown = append(shown, f)
		}
	}
	if shown != nil {
		reply[field] = shown
	}
	return reply
}
