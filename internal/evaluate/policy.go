package evaluate

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/status/rules"
)

// Policy is what is the same for all targets of a wait. The fields mean what those of resolver.Options do.
type Policy struct {
	Timing
	Once, Drain, IgnoreNotFound, Strict bool
	// Children looks beneath a parent.
	Children    bool
	FollowLogs  bool
	Rules       *rules.Set
	StatusFunc  status.Func
	StatusFuncs map[schema.GroupKind]status.Func
	ContextName string
	// MinAvailable, unless nil, is how many new pods of a workload are enough.
	MinAvailable *intstr.IntOrString
	// OrLater accepts a descendant of the wanted commit.
	OrLater bool
	// DestinationContext, which may be nil, gives the context of a cluster that a parent deploys to.
	DestinationContext func(parent.Destination) (context string, found bool)
	// Saved tells that the objects were saved earlier, and have no cluster behind them.
	Saved bool
}

// HasUserJudgement tells that the user judges a kind, by a rule or a function, and so may look at any of its fields.
func (p *Policy) HasUserJudgement(kind schema.GroupKind) bool {
	return p.StatusFunc != nil || p.StatusFuncs[kind] != nil || p.Rules.HasUserRule(kind)
}

// Timing holds every duration that can change a verdict.
type Timing struct {
	// Grace is how long a problem that might heal must last to be a failure.
	Grace time.Duration
	// StableFor is how long a resource must stay ready. Zero leaves that to the minimum ready time, and less than
	// zero turns off both.
	StableFor time.Duration
	// StallTimeout, when positive, is how long a wait may go on with no progress.
	StallTimeout time.Duration
	// EarlierDeploy is how long before the wait something must have happened to be taken for an earlier deploy's.
	EarlierDeploy time.Duration
	// OperatorDelay is how long an operator is given to pass a change on, where nothing shows whether it has.
	OperatorDelay time.Duration
	// DeployerInterval is the longest that a nested deployer's next run is waited for, if it may have nothing to do.
	DeployerInterval time.Duration
	// RetryGap is the longest that a retried failure may be out of the status and still be the same failure.
	RetryGap time.Duration
	// ReadNodesAfter spares a DaemonSet that is soon done the read of all nodes.
	ReadNodesAfter time.Duration
	// QuietRead is how long a resource stays unreported while a read that may decide it is under way.
	QuietRead time.Duration
	// WarningRead is the longest that a resource is held for reads that can only bring a warning.
	WarningRead time.Duration
	// HookTimeout is how long Helm waits for a hook by default.
	HookTimeout time.Duration
	// ScaleInterval is the least time between reads of a /scale. It doubles with each error, up to ScaleBackoff.
	ScaleInterval, ScaleBackoff time.Duration
	Pods                        diagnose.Timing
}

// DefaultTiming gives the durations of a wait with no options.
func DefaultTiming() Timing {
	return Timing{
		Grace:            30 * time.Second,
		EarlierDeploy:    5 * time.Minute,
		OperatorDelay:    2 * time.Second,
		DeployerInterval: 2 * time.Minute,
		RetryGap:         5 * time.Second,
		ReadNodesAfter:   2 * time.Second,
		QuietRead:        time.Second,
		WarningRead:      2 * time.Second,
		HookTimeout:      5 * time.Minute,
		ScaleInterval:    500 * time.Millisecond,
		ScaleBackoff:     30 * time.Second,
		Pods:             diagnose.DefaultTiming(),
	}
}
