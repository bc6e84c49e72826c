package evaluate

import (
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/writes"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/warning"
)

// The field managers that scale a workload to zero as part of their work.
var autoscalingManagers = []string{"keda", "flagger", "autoscaler", "kube-controller-manager"}

// isManagedAtZero tells that an autoscaler or Flagger has set a workload's replicas.
func isManagedAtZero(object Object) bool {
	return slices.ContainsFunc(writes.Of(object), func(write writes.Write) bool {
		spec, _ := write.Fields()["f:spec"].(map[string]any)
		return spec["f:replicas"] != nil && text.ContainsAny(strings.ToLower(write.Manager), autoscalingManagers...)
	})
}

// zeroState is what was seen of a workload's present pod template while it had replicas.
type zeroState struct{ seenPending, seenReady bool }

func (z *zeroState) observe(s *Snapshot) {
	// If the manifest has another number of replicas, it may be about to scale the workload to zero on purpose.
	isAsMeant := s.revision.isWanted() && !slices.Contains(s.revision.Drift, "spec.replicas")
	if template := s.links.template; template != nil && template.replicas > 0 && isAsMeant {
		z.seenReady = z.seenReady || s.verdict.Status == status.Current
		z.seenPending = z.seenPending || s.verdict.Status != status.Current
	}
}

// warnOfZero is for a workload that someone else has scaled to zero. With no pods it is ready whatever it would run.
func (e *evaluation) warnOfZero() hold {
	s, state := e.snapshot, e.object.revision.zero
	if s.verdict.Reason != reason.ScaledToZero || s.isManagedAtZero || state.seenReady || e.Spec.Role.IsFoundByOwner() {
		return hold{}
	}
	wasNotMeant := state.seenPending || slices.Contains(s.revision.Drift, "spec.replicas")
	if directory := e.Peers.directory; wasNotMeant && (directory == nil || directory.autoscalers[e.ID] == nil) {
		e.warn(warning.ScaledToZero,
			"it was scaled to zero before this release was seen ready, so no pod of it was checked")
	}
	return hold{}
}
