package evaluate

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/kwait/kwait/internal/rulebook"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/warning"
)

// customFacts is what its rule and its status tell of an operator's resource.
type customFacts struct {
	// showsGeneration tells that an old status can be told from a new one.
	showsGeneration bool
	// podLabels are carried by the pods that its rule names, and by the workloads between it and them.
	podLabels map[string]string
	// countsPods tells that the rule says how many of them must be of the current revision.
	countsPods  bool
	explainedBy []schema.GroupKind
	ruleErr     error
}

func (p *Policy) addCustomFacts(s *Snapshot, object *unstructured.Unstructured) {
	rule := p.ruleFor(s.ID.GroupKind)
	s.custom = &customFacts{showsGeneration: rule.SettlesFreshness(object.Object)}
	if rule == nil || !p.Children || s.ID.Namespace == "" {
		return
	}
	s.custom.explainedBy = rule.ExplainedBy
	if !rule.HasPods() {
		return
	}
	pods, err := rule.PodsOf(object.Object)
	s.custom.podLabels, s.custom.countsPods, s.custom.ruleErr = pods.Labels, pods.Replicas != nil, err
	if err == nil && pods.RevisionKnown {
		wanted := int32(ptr.Deref(pods.Replicas, 1)) //nolint:gosec // No count of pods comes near the limit.
		s.workload = workload.Custom(s.ref(), pods.Labels, pods.RevisionLabels, pods.Image, wanted)
	}
}

// ruleFor gives the rule for a kind, or nil. It drops the error of a rule that does not compile, which the object's
// verdict already reports.
func (p *Policy) ruleFor(kind schema.GroupKind) *rulebook.Rule {
	rule, _ := (*rulebook.Book)(p.Rules).Find(kind)
	return rule
}

// isPlainData tells that a rule says of the kind that it has no status, as of a ServiceMonitor.
func (p *Policy) isPlainData(kind schema.GroupVersionKind) bool {
	rule := p.ruleFor(kind.GroupKind())
	return rule != nil && rule.NoStatus
}

// distrustOldStatus waits for a new status from an operator that reports no generation, if the spec has changed since
// the last. An operator that has nothing new to say writes nothing, so this wait has an end.
func (e *evaluation) distrustOldStatus(verdict status.Verdict) status.Verdict {
	s := e.snapshot
	if s.custom == nil || s.custom.showsGeneration || s.Generation <= 1 || s.statusWritten.IsZero() {
		return verdict
	}
	ignoresStatus := verdict.Basis == status.BasisExists || verdict.Reason == reason.FailOn
	if ignoresStatus || verdict.Status == status.Terminating || s.statusWritten.After(s.specWritten) {
		return verdict
	}

	// Timestamps are whole seconds, so equal times do not show whether the spec or the status was written first.
	isOlder := s.statusWritten.Before(s.specWritten)
	patience := min(e.Policy.OperatorDelay, e.Policy.Grace)
	if isOlder {
		patience = e.Policy.Grace
	}
	// With --timeout=0, accept the status unless it is provably older than the spec. A user's own rule is always accepted.
	isTaken := e.Policy.Once && (!isOlder || e.Policy.HasUserJudgement(e.ID.GroupKind))
	if !isTaken && e.isWithin(upperBound(s.specWritten, e.generation.firstSeen), patience) {
		waiting := pending(verdict, reason.Stale, "")
		waiting.Message = "its status may be from before the last change; waiting for its operator to write it"
		return waiting
	}
	if isOlder {
		e.warn(warning.OldStatus, "its status is older than the last change to its spec, and names no generation")
	}
	return verdict
}

// awaitCurrentPods holds an operator's resource that says it is ready while a pod of its current revision is not.
func (e *evaluation) awaitCurrentPods(verdict status.Verdict) status.Verdict {
	if e.snapshot.custom == nil || !e.pods.matter || verdict.Status != status.Current {
		return verdict
	}
	if state := e.pods.access.State; state == Syncing || state == Failing {
		return e.reading(verdict, "looking for its pods")
	}
	if e.pods.owned == nil {
		e.warnOfUnread([]string{e.pods.access.Subject})
		return verdict
	}
	counts := e.pods.owned.Counts()
	wanted := counts.Active
	// With no old pod to replace, the resource may be meant to have no pods at all, as when it hibernates.
	if e.snapshot.custom.countsPods && e.pods.owned.Draining().Len() > 0 {
		wanted = max(wanted, int(e.snapshot.workload.Wanted))
	}
	if counts.Ready < wanted {
		progress := fmt.Sprintf("%d of %s ready", counts.Ready, text.Count(wanted, "new pod"))
		return pending(verdict, reason.Unavailable, progress)
	}
	return verdict
}
