// Package kwaittest waits for objects in a test, and fails it with the whole diagnosis: the cause, the pod, its events
// and its log. An operator's end-to-end test then ends in one line:
//
//	kwaittest.Ready(t, config, c.Scheme(), database)
package kwaittest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/safetext"
	"github.com/kwait/kwait/pkg/manifest"
	"github.com/kwait/kwait/pkg/printer"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

const (
	defaultTimeout = 5 * time.Minute
	// A wait ends this long before go test's own timeout, which would print a stack and no diagnosis.
	deadlineMargin = 5 * time.Second
)

// Options adjusts a wait in a test.
type Options struct {
	resolver.Options
	// Timeout is five minutes by default. A wait ends sooner if the test's own deadline does.
	Timeout time.Duration
}

// Ready waits until the objects, as they have just been created or updated, are ready. The scheme tells their kinds.
func Ready(t testing.TB, config *rest.Config, scheme *runtime.Scheme, objects ...client.Object) *resolver.Summary {
	t.Helper()
	targets, err := manifest.FromObjects(scheme, objects...)
	if err != nil {
		t.Fatal(err)
	}
	return Wait(t, config, Options{}, targets...)
}

// Wait waits until the targets meet their goals, and otherwise ends the test. It logs what was only assumed.
func Wait(t testing.TB, config *rest.Config, options Options, targets ...target.Target) *resolver.Summary {
	t.Helper()
	if len(targets) == 0 {
		t.Fatal("there is nothing to wait for")
	}
	r, err := resolver.NewForConfig(config, options.Options)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithDeadline(t.Context(), deadlineOf(t, cmp.Or(options.Timeout, defaultTimeout)))
	defer cancel()
	summary := r.Run(ctx, targets, nil)

	for _, notice := range summary.Notices {
		t.Log(safetext.Line(notice))
	}
	if summary.Outcome != resolver.OutcomeMet {
		t.Fatal(describe(summary, options.Once))
	}
	if slices.ContainsFunc(summary.Resources, func(result resolver.ResourceResult) bool { return result.Warning != "" }) {
		t.Log(describe(summary, options.Once))
	}
	return summary
}

func deadlineOf(t testing.TB, timeout time.Duration) time.Time {
	deadline := time.Now().Add(timeout)
	if test, isTest := t.(interface{ Deadline() (time.Time, bool) }); isTest {
		if own, limited := test.Deadline(); limited && own.Add(-deadlineMargin).Before(deadline) {
			return own.Add(-deadlineMargin)
		}
	}
	return deadline
}

func describe(summary *resolver.Summary, once bool) string {
	var text strings.Builder
	_ = printer.NewEvents(&text, printer.Options{Once: once}).Print(summary.Event()) // A Builder cannot fail.
	if summary.Outcome == resolver.OutcomeError {
		text.WriteString(safetext.Line(summary.Err().Error()))
	}
	return "\n" + strings.TrimSpace(text.String())
}
