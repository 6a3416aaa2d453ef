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
		heading := "### " + table.title + "\n\n" + line(headings[:table.columns]) + line(alignments[:table.columns])
		for _, c := range table.cases {
			if !only.MatchString(c.title()) || (c.terraform && t.terraform == "") {
				continue
			}
			rows, err := c.measure(t)
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", c.title(), err))
				continue
			}
			fmt.Print(heading, c.markdown(rows, table.columns))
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
