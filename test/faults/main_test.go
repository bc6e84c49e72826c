// Package faults runs the command and the library against a real API server, under faults and with thin rights.
//
// The tests assert what happens, and only log how long it took, since the machine may be busy: run with -v and look
// for "took". The bounds themselves are tested on a fake clock, next to the code.
package faults

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/programs"
)

// patience is how long a test waits for anything.
const patience = 90 * time.Second

// shared has no controllers, so a status stays as a test wrote it.
var shared *cluster.Cluster

var kwaitPath = sync.OnceValues(func() (string, error) {
	var flags []string
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		flags = append(flags, "-race")
	}
	return programs.Kwait(context.Background(), shared.Dir(), flags...)
})

func TestMain(m *testing.M) {
	runtimelog.SetLogger(logr.Discard())
	// The tests mostly wait, so more can run at once than there are cores. The command line still overrides this.
	err := flag.Set("test.parallel", "10")
	if err == nil {
		shared, err = cluster.Start(context.Background(), cluster.Options{Bare: true})
	}
	if err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	if err := shared.Stop(); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// soon is the context for one thing that a test waits for.
func soon(t *testing.T) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

// eventually repeats a check until it passes.
func eventually(t *testing.T, check func() error) {
	t.Helper()
	ctx := soon(t)
	for err := check(); err != nil; err = check() {
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			t.Fatal(errors.Join(ctx.Err(), err))
		}
	}
}

func parallel(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}

func logTime(t *testing.T, what string, since time.Time) {
	t.Helper()
	t.Logf("%s: %s took %.2f s", t.Name(), what, time.Since(since).Seconds())
}

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i)
	}
	return names
}
