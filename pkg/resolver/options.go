package resolver

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/status/rules"
)

// Off means none as Options.Grace, Options.StableFor or Options.LogLines, where
// zero means the default.
const Off = -1

const defaultLogLines = 20

// Options adjusts a Resolver. The zero value has the command's defaults, but
// for the deadline, which is that of the context.
type Options struct {
	// Once reads the targets a single time and does not wait.
	Once bool
	// KeepGoing goes on after a failure, until nothing is left that could succeed.
	KeepGoing bool
	// Grace is how long a problem that might heal must last to be a failure.
	// The default is 30 seconds.
	Grace time.Duration
	// StableFor is how long a resource must be seen to stay ready, with no
	// restart. By default that applies only to containers with no readiness probe.
	StableFor time.Duration
	// StallTimeout, when positive, ends the wait as a timeout, with a [StallError], once no resource has made progress for
	// that long.
	StallTimeout time.Duration
	// MinAvailable, when set, is how many pods of the new revision of a Deployment, a StatefulSet or a DaemonSet are
	// enough: a number, or a percentage such as "90%". The annotation kwait/min-available overrules it.
	MinAvailable string
	// Drain also waits until the pods of older revisions are gone.
	Drain bool
	// IgnoreChildren judges a parent, such as an operator's resource, by its own status alone. By default the workloads
	// beneath it can make it wait, fail it and explain it.
	IgnoreChildren bool
	// SkipChild, when set, tells which children are not to be waited for.
	SkipChild func(ResourceIdentifier) bool
	// IgnoreNotFound counts a missing object as Current.
	IgnoreNotFound bool
	// Strict never passes on an assumption.
	Strict bool
	// PollInterval, when positive, polls instead of watching. A reader that
	// cannot watch is polled every two seconds by default.
	PollInterval time.Duration
	// LogLines is how many lines of a crashed container's log go into a
	// diagnosis. The default is 20.
	LogLines int
	// Rules judge custom kinds. Nil means the built-in catalogue alone.
	Rules *rules.Set
	// StatusFunc, when set, alone decides whether an object that exists is
	// ready. It is called from several goroutines at once.
	StatusFunc status.Func
	// StatusFuncs judge the objects of single kinds, in place of kwait's rules. An object's pods and children can still
	// make it wait, fail it and explain it. The functions are called from several goroutines at once.
	StatusFuncs map[schema.GroupKind]status.Func
	// Logger, when set, is told each time a resource's status or reason changes, and which step decided that.
	Logger logr.Logger
	// NoticeEvents sends notices as they arise, not only in the summary.
	NoticeEvents bool
	// PhaseEvents sends a PhaseEvent when a pod that is waited for goes on to another phase.
	PhaseEvents bool
	// FollowLogs sends a LogEvent for each line of the pods that run to an end, and of one crashing container of
	// each other workload. The last lines may delay the summary for a second, but change nothing in it.
	FollowLogs bool
	// IsAncestor, when set, lets a descendant stand for a commit that the deployer never fetched. The hashes may be cut
	// short. For a commit that it does not know, such as another repository's, it must answer false. It is called from
	// several goroutines at once, and again a few seconds after an error.
	IsAncestor func(ctx context.Context, ancestor, descendant string) (bool, error)
	// Destinations gives, for a Resolver made by NewForConfigs, the context of each cluster that a parent deploys to. A
	// key is the name or the server of an Application's destination, or the name of the Secret or ConfigMap in a Flux
	// object's kubeConfig. A destination that has the name or the server of a context needs no entry.
	Destinations map[string]string
	// ContextName names the cluster in messages about missing objects.
	ContextName string
}

// withDefaults gives options in which zero means none, except for StableFor.
func (o Options) withDefaults() Options {
	o.Grace = orDefault(o.Grace, evaluate.DefaultTiming().Grace)
	o.LogLines = orDefault(o.LogLines, defaultLogLines)
	if o.StatusFunc != nil {
		o.StatusFunc = withOriginalText(o.StatusFunc)
	}
	if o.Rules == nil {
		o.Rules = rules.Catalogue()
	}
	return o
}

func (o Options) policy() *evaluate.Policy {
	timing := evaluate.DefaultTiming()
	timing.Grace, timing.StableFor, timing.StallTimeout = o.Grace, o.StableFor, o.StallTimeout
	return &evaluate.Policy{
		Timing: timing, Once: o.Once, Drain: o.Drain, IgnoreNotFound: o.IgnoreNotFound, Strict: o.Strict,
		Children: !o.IgnoreChildren, Rules: o.Rules, StatusFunc: o.StatusFunc, StatusFuncs: o.StatusFuncs,
		ContextName: o.ContextName, OrLater: o.IsAncestor != nil,
	}
}

func (o Options) pollInterval() time.Duration {
	if o.Once {
		return time.Hour // The wait ends before the second poll.
	}
	return o.PollInterval
}

func orDefault[T int | time.Duration](value, fallback T) T {
	if value == 0 {
		return fallback
	}
	return max(value, 0)
}
