//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

const (
	meterWord = "meter"
	// outputFile takes what the last command printed.
	outputFile = "output.txt"
)

// A usage is what one command took.
type usage struct {
	Wall, CPU time.Duration
	PeakBytes int64
	Exit      int
}

// meter runs a command and prints its usage. It is a process of its own because
// a child's peak memory starts at its parent's, and the simulators are large.
func meter(command []string) int {
	u, err := measureUsage(command)
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(u)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func measureUsage(command []string) (usage, error) {
	output, err := os.Create(outputFile)
	if err != nil {
		return usage{}, err
	}
	defer output.Close()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = output, os.Stderr
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return usage{}, err
	}
	state := cmd.ProcessState
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // It is 32 bits on some systems.
	if runtime.GOOS != "darwin" {
		peak <<= 10
	}
	return usage{time.Since(start), state.UserTime() + state.SystemTime(), peak, state.ExitCode()}, nil
}
