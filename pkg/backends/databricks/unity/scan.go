package unity

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

const (
	statementsAtOnce = 32
	// A batch of this many objects, with a few grants each, is well below the
	// limit of an INLINE result.
	batchObjects = 20_000
	// Together these keep a statement within the limit of 256 parameters.
	batchContainers = 100
	batchNames      = 150
)

// A slot gathers what the statements say about one object.
type slot struct {
	node
	rows  []assignment
	owner string
	// unread marks an object whose grants no statement could carry.
	unread bool
}

// A scan reads one view of information_schema for objects of one kind.
type scan struct {
	*bulk
	view string
	// keys are the columns of the name's parts, and values the ones after them.
	keys, values []string
	// filter is a further condition, if any.
	filter string
	take   func(s *slot, values []string)
	giveUp func(s *slot)
	turns  chan struct{}
}

// run covers batches at once, and splits those whose result is too large.
func (s scan) run(ctx context.Context, batches [][]*slot) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, batch := range batches {
		group.Go(func() error {
			err := s.read(ctx, batch)
			switch {
			case !errors.Is(err, errTooLarge):
				return err
			case len(batch) == 1:
				s.giveUp(batch[0])
				return nil
			}
			return s.run(ctx, split(batch))
		})
	}
	return group.Wait()
}

func (s scan) read(ctx context.Context, batch []*slot) error {
	s.turns <- struct{}{}
	defer func() { <-s.turns }()
	text, parameters := s.sql(batch)
	rows, err := s.query(ctx, text, parameters, len(s.keys)+len(s.values))
	if err != nil {
		return err
	}
	byName := make(map[string]*slot, len(batch))
	for _, wanted := range batch {
		byName[wanted.name] = wanted
	}
	for _, row := range rows {
		if wanted := byName[strings.ToLower(strings.Join(row[:len(s.keys)], "."))]; wanted != nil {
			s.take(wanted, row[len(s.keys):])
		}
	}
	return nil
}

// sql selects at least the batch's rows. Names travel only as parameters.
func (s scan) sql(batch []*slot) (string, []parameter) {
	distinct := make([]map[string]bool, len(s.keys))
	for i := range distinct {
		distinct[i] = map[string]bool{}
	}
	for _, wanted := range batch {
		for i, part := range strings.SplitN(wanted.name, ".", len(s.keys)) {
			distinct[i][part] = true
		}
	}
	var conditions []string
	var parameters []parameter
	for i, key := range s.keys {
		if i == len(s.keys)-1 && len(batch) > batchNames {
			break
		}
		var marks []string
		for _, value := range slices.Sorted(maps.Keys(distinct[i])) {
			name := fmt.Sprint("p", len(parameters))
			parameters, marks = append(parameters, parameter{name, value}), append(marks, ":"+name)
		}
		if len(marks) == 1 {
			conditions = append(conditions, key+" = "+marks[0])
		} else {
			conditions = append(conditions, key+" IN ("+strings.Join(marks, ", ")+")")
		}
	}
	if s.filter != "" {
		conditions = append(conditions, s.filter)
	}
	return fmt.Sprintf("SELECT %s FROM system.information_schema.%s WHERE %s",
		strings.Join(slices.Concat(s.keys, s.values), ", "), s.view, strings.Join(conditions, " AND ")), parameters
}

// families cuts slots that are sorted by name wherever the parent changes.
func families(slots []*slot) [][]*slot {
	var all [][]*slot
	start := 0
	for i, s := range slots {
		if i+1 == len(slots) || slots[i+1].parent() != s.parent() {
			all, start = append(all, slots[start:i+1]), i+1
		}
	}
	return all
}

// pack puts whole families into as few batches as the limits allow.
func pack(slots []*slot) [][]*slot {
	var batches [][]*slot
	containers := map[string]bool{}
	for _, family := range families(slots) {
		last := len(batches) - 1
		if last < 0 || len(batches[last])+len(family) > batchObjects || len(containers)+2 > batchContainers {
			batches, last = append(batches, nil), last+1
			clear(containers)
		}
		batches[last] = append(batches[last], family...)
		for i, part := range strings.Split(family[0].parent().name, ".") {
			containers[fmt.Sprint(i, ".", part)] = true
		}
	}
	return batches
}

// split halves a batch between families. Within one, only a list of names
// makes the result smaller.
func split(batch []*slot) [][]*slot {
	if all := families(batch); len(all) > 1 {
		return [][]*slot{slices.Concat(all[:len(all)/2]...), slices.Concat(all[len(all)/2:]...)}
	}
	return slices.Collect(slices.Chunk(batch, min(batchNames, (len(batch)+1)/2)))
}
