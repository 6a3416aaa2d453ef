//go:build unix

package main

import (
	"fmt"
	"strconv"
	"strings"
)

var (
	headings   = []string{"case", "command", "seconds", "CPU seconds", "requests", "peak MiB", "throttled", "× floor", "target"}
	alignments = []string{"---", "---", "--:", "--:", "--:", "--:", "--:", "--:", "---"}
)

func line(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func (c benchCase) title() string { return fmt.Sprintf(c.name, join(c.sizes, thousands)) }

func (c benchCase) markdown(rows [][]result, columns int) string {
	var text strings.Builder
	title := c.title()
	for i, s := range c.steps {
		if s.label == "" {
			continue
		}
		cells := []string{
			title, s.label,
			join(rows[i], func(r result) string { return fmt.Sprintf("%.2f", r.Wall.Seconds()) }),
			join(rows[i], func(r result) string { return fmt.Sprintf("%.2f", r.CPU.Seconds()) }),
			join(rows[i], func(r result) string { return thousands(r.Reads + r.Writes) }),
			join(rows[i], func(r result) string { return thousands(int(r.PeakBytes >> 20)) }),
			join(rows[i], func(r result) string { return thousands(r.Throttled) }),
			c.overFloor(rows[i][0]), s.target,
		}
		text.WriteString(line(cells[:columns]))
		title = ""
	}
	return text.String()
}

// overFloor compares a run that only reads with the least time that the rate
// limit allows for the requests that it accepted.
func (c benchCase) overFloor(r result) string {
	rate, accepted := float64(c.network.ReadsPerSecond), float64(r.Reads-r.Throttled)
	if rate == 0 || r.Writes > 0 || accepted < 5*rate {
		return ""
	}
	return fmt.Sprintf("%.2f", r.Wall.Seconds()*rate/(accepted-rate))
}

func join[T any](values []T, spell func(T) string) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = spell(v)
	}
	return strings.Join(texts, " / ")
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}
