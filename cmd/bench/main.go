//go:build unix

// Bench times a built aclctl, and Terraform if it is given, on the simulated
// services. It prints the tables of docs/performance.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// tools holds the paths of the programs to time.
type tools struct{ aclctl, terraform, provider string }

func main() {
	if len(os.Args) > 1 && os.Args[1] == meterWord {
		os.Exit(meter(os.Args[2:]))
	}
	t, only := tools{}, regexp.MustCompile("")
	pathFlag(&t.aclctl, "aclctl", "the `path` of the built aclctl")
	pathFlag(&t.terraform, "terraform", "the `path` of terraform, to time it too")
	pathFlag(&t.provider, "provider", "the `path` of terraform-provider-databricks")
	flag.TextVar(only, "only", only, "run the cases whose name matches this `regexp`")
	flag.Parse()
	if err := run(t, only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func pathFlag(into *string, name, usage string) {
	flag.Func(name, usage, func(path string) (err error) {
		if path != "" {
			*into, err = filepath.Abs(path)
		}
		return err
	})
}

func run(t tools, only *regexp.Regexp) error {
	if t.aclctl == "" || (t.terraform == "") != (t.provider == "") {
		return errors.New("give -aclctl, and both -terraform and -provider or neither")
	}
	var failures []error
	for _, table := range tables {
		heading := "### " + table.title + "\n\n| case | command | seconds | CPU seconds | requests | throttled | peak MiB | × floor | target |\n|---|---|--:|--:|--:|--:|--:|--:|---|\n"
		for _, c := range table.cases {
			if !only.MatchString(c.title()) || (c.terraform && t.terraform == "") {
				continue
			}
			rows, err := c.measure(t)
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", c.title(), err))
				continue
			}
			fmt.Print(heading, c.markdown(rows))
			heading = ""
		}
		if heading == "" {
			fmt.Println()
		}
	}
	return errors.Join(failures...)
}

// measure gives, for each step, its result at each size.
func (c benchCase) measure(t tools) ([][]result, error) {
	rows := make([][]result, len(c.steps))
	for _, size := range c.sizes {
		results, err := c.play(t, size)
		if err != nil {
			return nil, err
		}
		for i, r := range results {
			rows[i] = append(rows[i], r)
		}
	}
	return rows, nil
}

func (c benchCase) title() string { return fmt.Sprintf(c.name, join(c.sizes, thousands)) }

func (c benchCase) markdown(rows [][]result) string {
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
			join(rows[i], func(r result) string { return thousands(r.Throttled) }),
			join(rows[i], func(r result) string { return thousands(int(r.PeakBytes >> 20)) }),
			c.overFloor(rows[i][0]), s.target,
		}
		fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | "))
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
