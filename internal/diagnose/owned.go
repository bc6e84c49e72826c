package diagnose

import (
	"slices"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/workload"
)

// OwnedPods sums up the pods of a workload. No method's cost depends on their number.
type OwnedPods struct {
	workload *workload.Workload
	members  workload.Members

	counts Counts
	// These count current pods.
	unready, unprobed, withLiveness, waitingOnClaims int
	terminating                                      int
	// lastCreated is when the newest pod that was ever seen was created.
	lastCreated time.Time
	// lastReadyCreated is when the newest current pod that was ever seen ready was created.
	lastReadyCreated time.Time
	draining         PodSet
	coverage         nodeCoverage
	shuttingDown     sortedSet[podByName]
	blocking         sortedSet[podByName]
}

// Counts are numbers of a workload's current pods: those of the revision that it is rolling to, and not terminating.
type Counts struct {
	Current int
	// Active counts the pods that have not ended, and Ready the active pods that are ready.
	Active, Ready int
	// Controlled counts the active pods that the workload itself controls.
	Controlled int
}

type podByName struct{ *workload.Pod }

func (p podByName) compare(other podByName) int { return strings.Compare(p.Name, other.Name) }

// count adds a pod to the sums, or with false takes it out.
func (p *OwnedPods) count(member workload.Member, add bool) {
	pod, change := member.Pod, sign(add)
	if pod == nil {
		return
	}
	p.lastCreated = workload.Latest(p.lastCreated, pod.Created)
	countIf(&p.terminating, change, pod.Terminating)
	if p.workload.OnEveryNode {
		p.coverage.count(member, change)
	}
	if member.Blocks {
		p.blocking.set(podByName{pod}, add)
	}
	if member.Role == workload.Old && (pod.Terminating || !pod.Ended()) {
		p.draining.count(pod, change)
		if pod.Terminating {
			p.shuttingDown.set(podByName{pod}, add)
		}
	}
	if member.Role != workload.Current {
		return
	}
	p.counts.Current += change
	countIf(&p.unready, change, !pod.Ready)
	if !pod.Active() {
		return
	}
	if pod.Ready {
		p.lastReadyCreated = workload.Latest(p.lastReadyCreated, pod.Created)
	}
	p.counts.Active += change
	countIf(&p.counts.Ready, change, pod.Ready)
	countIf(&p.counts.Controlled, change, pod.Owner == p.workload.Ref)
	countIf(&p.waitingOnClaims, change, !pod.Ready && len(pod.Claims) > 0)
	countIf(&p.unprobed, change, !pod.RunsOnce() && slices.ContainsFunc(pod.Containers, lacksReadinessProbe))
	countIf(&p.withLiveness, change, slices.ContainsFunc(pod.Containers, hasLivenessProbe))
}

func lacksReadinessProbe(c workload.Container) bool { return !c.Init && !c.Probed }

func hasLivenessProbe(c workload.Container) bool { return c.Liveness.Period > 0 }

// Counts gives the numbers of current pods.
func (p *OwnedPods) Counts() Counts { return p.counts }

// Owners gives what creates the current pods: the workload, or a Deployment's current ReplicaSet.
func (p *OwnedPods) Owners() []workload.Ref { return p.members.Owners }

// Unprobed is Workload.Unprobed, but from the current pods if there is no template.
func (p *OwnedPods) Unprobed() bool {
	if p.workload.ProbesInPods && p.counts.Active > 0 {
		return p.unprobed > 0
	}
	return p.workload.Unprobed
}

// HasLiveness is Workload.HasLiveness, but from the current pods if there is no template.
func (p *OwnedPods) HasLiveness() bool {
	if p.workload.ProbesInPods && p.counts.Active > 0 {
		return p.withLiveness > 0
	}
	return p.workload.HasLiveness
}

// WaitsOnClaims tells that a current pod is not ready and has volume claims, which may be the cause.
func (p *OwnedPods) WaitsOnClaims() bool { return p.waitingOnClaims > 0 }

// Draining gives the old pods that are still running or terminating.
func (p *OwnedPods) Draining() *PodSet { return &p.draining }

// ShuttingDown gives an old pod that is being deleted, or nil.
func (p *OwnedPods) ShuttingDown() *workload.Pod { return p.shuttingDown.first().Pod }

// blocker gives the old pod that an ordered StatefulSet is stuck behind, or nil.
func (p *OwnedPods) blocker() *workload.Pod {
	// While a new pod is not ready, the controller waits for that pod and not for an old one.
	if p.unready > 0 {
		return nil
	}
	return p.blocking.first().Pod
}
