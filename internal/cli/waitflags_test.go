package cli

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spf13/pflag"

	"github.com/kwait/kwait/pkg/resolver"
)

func parseFlags(t *testing.T, line string) *waitFlags {
	t.Helper()
	var flags waitFlags
	flags.bind(pflag.NewFlagSet("kwait", pflag.ContinueOnError))
	must(t, flags.set.Parse(strings.Fields(line)))
	return &flags
}

func TestFlagsReachTheResolver(t *testing.T) {
	for line, want := range map[string]resolver.Options{
		"":              {Grace: 30 * time.Second, LogLines: 20},
		"--follow-logs": {Grace: 30 * time.Second, LogLines: 20, FollowLogs: true},
		"--timeout=0 --grace=0 --stable-for=0 --logs=0": {Once: true, Grace: resolver.Off, StableFor: resolver.Off, LogLines: resolver.Off},
		"--timeout=-1s --grace=1s --stable-for=2s --poll=3s --logs=4 --fail-fast=false --drain --ignore-not-found --strict": {
			Grace: time.Second, StableFor: 2 * time.Second, PollInterval: 3 * time.Second, LogLines: 4,
			KeepGoing: true, Drain: true, IgnoreNotFound: true, Strict: true,
		},
	} {
		want.NoticeEvents, want.PhaseEvents = true, true
		if diff := cmp.Diff(want, parseFlags(t, line).resolverOptions(), cmpopts.EquateComparable(logr.Logger{})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", line, diff)
		}
	}
}

func TestACommaSplitsPathsUnlessAFileHasIt(t *testing.T) {
	isolate(t, map[string]string{"a,b.yaml": ""})
	got := parseFlags(t, "-f a,b.yaml -f c.yaml,d.yaml").input.filenames
	if !slices.Equal(got, []string{"a,b.yaml", "c.yaml", "d.yaml"}) {
		t.Errorf("got %q", got)
	}
}

func TestAFlagWithNoEffectGetsANotice(t *testing.T) {
	for line, want := range map[string]string{
		"deploy sts --all":                 "--all has no effect on names",
		"-f web.yaml --field-selector a=b": "--field-selector has no effect on manifests",
	} {
		flags := parseFlags(t, line)
		p, err := flags.plan(flags.set.Args())
		if must(t, err); len(p.notices) != 1 || !strings.HasPrefix(p.notices[0], want) {
			t.Errorf("%s: got %q", line, p.notices)
		}
	}
}
