// Command meter runs a program for at most some time, and prints what it cost as JSON.
//
//	meter LIMIT PROGRAM [ARG...]
//
// It is a small process of its own because Linux starts a child's peak memory at that of its parent.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/kwait/kwait/test/bench/usage"
)

func main() {
	log.SetFlags(0)
	if err := measure(os.Args[1], os.Args[2], os.Args[3:]); err != nil {
		log.Fatal(err)
	}
}

func measure(limitText, program string, args []string) error {
	limit, err := time.ParseDuration(limitText)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = os.Stderr

	cost := usage.Usage{Start: time.Now()}
	err = cmd.Run()
	cost.End = time.Now()
	if cost.Cut = err != nil && ctx.Err() != nil; err != nil && !cost.Cut {
		return err
	}
	cost.CPU = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	cost.PeakBytes = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		cost.PeakBytes *= 1024
	}
	return json.NewEncoder(os.Stdout).Encode(cost)
}
