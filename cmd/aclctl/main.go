// Command aclctl keeps access control in git.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"aclctl/cmd/aclctl/internal/cli"
)

// softMemory makes the collector work harder before a large run nears 1 GiB.
const softMemory = 850 << 20

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemory)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal lets requests in flight finish. A second one kills.
	context.AfterFunc(ctx, stop)
	// Ctrl-C also ends the `tee` or `head` that reads the output. A write to it
	// must fail, and not kill an apply half-way.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	system, err := cli.RealSystem()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
	os.Exit(cli.Run(ctx, os.Args[1:], system))
}
