package evaluate

import (
	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// excuseUnusedClaim passes a claim that will be bound only once a pod uses it. The claim's StorageClass shows that, or
// its Events do if StorageClasses cannot be read.
func (e *evaluation) excuseUnusedClaim(verdict status.Verdict) status.Verdict {
	class := e.snapshot.storageClass
	if verdict.Status == status.Current || verdict.Reason != reason.Unbound || class == "" {
		return verdict
	}
	var bindsLate bool
	switch e.watch(e.facts(workload.StorageClasses)).State {
	case Syncing:
		return e.whileReading(verdict)
	case Synced:
		bindsLate = e.Related.Store("").BindsLate(class)
	case Failing, Forbidden:
		events := e.watchEvents()
		bindsLate = events.State == Synced && diagnose.WaitsForConsumer(e.store(), e.ref())
	}
	if bindsLate {
		return current(reason.Pending, "not bound until a pod uses it (WaitForFirstConsumer)")
	}
	return verdict
}
