package diagnose

import (
	"slices"
	"time"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
)

// stopHistory remembers the pods of one revision that were evicted, or refused by their node. Each is replaced, and
// may be deleted at once, so that no single pod shows that it keeps happening.
type stopHistory struct {
	// unseen are the stopped pods that have not been counted yet.
	unseen []*workload.Pod
	count  int
	last   *workload.Pod
	// detail is the message of the first pod with the present cause. Later messages differ only in their figures.
	detail string

	// A round is the pods that were stopped together, as when a node shuts down. The next round begins with a pod that
	// was created after they were stopped.
	rounds       int
	firstOfRound *workload.Pod
	// firstSeen is when the first round was seen, and lastSeen the latest.
	firstSeen, lastSeen time.Time
}

func (h *stopHistory) observe(before, after workload.Member) {
	if after.Pod == nil || !after.OfRevision || !after.Stopped() {
		return
	}
	if counted := before.Pod != nil && before.UID == after.UID && before.Stopped(); !counted {
		h.unseen = append(h.unseen, after.Pod)
	}
}

func (h *stopHistory) countUnseen(in *Input) {
	slices.SortStableFunc(h.unseen, func(a, b *workload.Pod) int { return a.Created.Compare(b.Created) })
	for _, pod := range h.unseen {
		if in.Now.Sub(stoppedAt(pod)) >= in.Timing.RecentDeath {
			continue
		}
		if h.last == nil || h.last.Reason != pod.Reason || isOwnFault(h.last) != isOwnFault(pod) {
			h.detail = text.Join(pod.Reason, pod.Message)
		}
		if h.last == nil {
			h.firstSeen = in.Now
		}
		if first := h.firstOfRound; first == nil || isCreatedAfterStop(pod.Created, first) {
			h.rounds++
			h.firstOfRound, h.lastSeen = pod, in.Now
		}
		h.count++
		h.last = pod
	}
	h.unseen = nil
}

// stoppedAt estimates when a pod was stopped, by its latest timestamp. A node refuses a pod as soon as it is scheduled
// there.
func stoppedAt(pod *workload.Pod) time.Time {
	return workload.Latest(pod.Created, pod.ScheduledAt, pod.DisruptedAt, lastExitTime(pod))
}

func isCreatedAfterStop(created time.Time, stopped *workload.Pod) bool {
	return created.After(stopped.Created) && !created.Before(stoppedAt(stopped))
}

// isOwnFault tells that the pod's own spec is the cause, so that its replacement will fare no better.
func isOwnFault(pod *workload.Pod) bool {
	return pod.Reason == "SysctlForbidden" || text.ContainsAny(pod.Message,
		"exceeded its local ephemeral storage limit", "ephemeral local storage usage exceeds",
		"Usage of EmptyDir volume")
}

// assess gives the problem, if any, and whether it is likely to go on.
func (h *stopHistory) assess(in *Input, pods *OwnedPods, clock *timer) (found finding, lasting bool) {
	h.countUnseen(in)
	if h.last == nil {
		return finding{}, false
	}
	if clock.await(h.lastSeen.Add(in.Timing.RecentDeath)) {
		*h = stopHistory{}
		return finding{}, false
	}
	wanted := max(int(in.Workload.Wanted), 1)
	recurring := h.rounds > 1 || h.count > wanted
	replacementIsReady := isCreatedAfterStop(pods.lastReadyCreated, h.last)
	switch {
	case in.AtDeadline && !recurring && !replacementIsReady:
		return finding{Problem: h.problem("a pod was stopped", pods)}, isOwnFault(h.last)
	case !recurring, replacementIsReady && !in.AtDeadline:
		return finding{}, false
	}
	problem := h.problem("pods are stopped again and again", pods)
	problem.advice = text.Count(h.count, "pod") + " of this revision so far"
	if !isOwnFault(h.last) || replacementIsReady || 2*pods.counts.Ready >= wanted {
		return finding{Problem: problem}, true
	}
	problem.class = rarelyHeals
	// A replacement pod is nearly always starting, so another pod must be stopped after the grace period ends.
	start, over := in.awaitGrace(h.firstSeen, false, clock)
	seenAgain := h.lastSeen.After(start) && !h.lastSeen.Before(start.Add(in.Grace))
	return finding{problem, over && seenAgain}, true
}

func (h *stopHistory) problem(subject string, pods *OwnedPods) *Problem {
	problem := fault(h.last.Reason, subject, h.detail)
	problem.Pod, problem.affected, problem.total = h.last, h.count, h.count+pods.counts.Active
	return problem
}
