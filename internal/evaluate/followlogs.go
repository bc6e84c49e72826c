package evaluate

import (
	"fmt"
	"slices"
	"time"

	"github.com/kwait/kwait/internal/workload"
)

// Of a Job with more pods than this, only the first are followed.
const maxFollowedPods = 20

// Log asks for a container's output as it comes. It is asked for again whenever the runs may have changed.
type Log struct {
	Pod       *workload.Pod
	Container string
	// Runs are those that the kubelet may still have, the earlier first.
	Runs []LogRun
}

// LogRun is one run of a container.
type LogRun struct {
	// Attempt counts from 1.
	Attempt int
	// Previous tells that the kubelet knows it as the previous run.
	Previous, Ended bool
}

// followState remembers which of one object's pods have their logs followed.
type followState struct {
	members workload.Members
	// current are the pods of the wanted revision, by name.
	current map[string]*workload.Pod
	// followed are those that run to an end, as they were last seen.
	followed []*workload.Pod
	// crashing is the one container that is followed of the pods that keep running.
	crashing struct {
		pod       workload.Ref
		container string
	}
	// endedAt is when a Job was seen to end.
	endedAt time.Time
}

// followLogs asks for the output of the pods that run to an end, and for the crashes of one other container. It bears
// on no verdict.
func (e *evaluation) followLogs() {
	if !e.wantsLogs() {
		return
	}
	if e.object.follow == nil {
		e.object.follow = &followState{current: map[string]*workload.Pod{}}
	}
	state, w := e.object.follow, e.object.last.workload
	if w.Finished && state.endedAt.IsZero() {
		state.endedAt = e.Now
		for _, pod := range state.followed {
			e.followPod(pod)
		}
	}
	if !e.watchPodsForLogs(w) {
		return
	}
	state.members.Update(e.store(), w, func(before, after workload.Member) {
		if before.Pod != nil {
			delete(state.current, before.Name)
		}
		if after.OfRevision {
			state.current[after.Name] = after.Pod
			e.followPod(after.Pod)
		}
	})

	problem := e.object.pods.problem()
	if !state.isCurrent(state.crashing.pod) && problem.Crashed() && state.isCurrent(problem.Pod.Ref) {
		state.crashing.pod, state.crashing.container = problem.Pod.Ref, problem.Container.Name
		e.followPod(state.current[problem.Pod.Name])
	}
}

func (e *evaluation) wantsLogs() bool {
	last := e.object.last
	if !e.Policy.FollowLogs || e.Spec.Goal.Delete() || e.Spec.Goal.CreateOnly() || e.result.Hidden {
		return false
	}
	if last == nil || last.workload == nil || !last.revision.isWanted() {
		return false
	}
	// An operator keeps the Jobs of earlier days.
	isLeftOver := !e.object.seenPending && e.Start.Sub(last.created) > e.Policy.EarlierDeploy
	return !isLeftOver || !e.Spec.Role.IsFoundByOwner()
}

// watchPodsForLogs tells whether the pods are known. Only those of a Job are read for their logs alone.
func (e *evaluation) watchPodsForLogs(w *workload.Workload) bool {
	if !w.RunsToEnd {
		return w.IsPod || e.pods.owned != nil
	}
	e.needs.Keys = append(e.needs.Keys, w.Keys()...)
	access, watches := e.watchPods(w.Reads, w.Labels, true)
	if w.Finished && e.object.seenPending {
		// The update of the Job's last pod may arrive after the update that ended the Job.
		for _, watch := range watches {
			watch.SyncSince = e.object.follow.endedAt
			e.watch(watch)
		}
	}
	return access.State == Synced
}

func (s *followState) isCurrent(pod workload.Ref) bool {
	return s.current[pod.Name] != nil && s.current[pod.Name].UID == pod.UID
}

// admit keeps the pod among the followed, and reports false if there is no room.
func (s *followState) admit(pod *workload.Pod) bool {
	switch i := slices.IndexFunc(s.followed, func(known *workload.Pod) bool { return known.Ref == pod.Ref }); {
	case i >= 0:
		s.followed[i] = pod
	case len(s.followed) < maxFollowedPods:
		s.followed = append(s.followed, pod)
	default:
		return false
	}
	return true
}

func (e *evaluation) followPod(pod *workload.Pod) {
	state := e.object.follow
	if pod.RunsOnce() && !state.admit(pod) {
		notice := fmt.Sprintf("%s: following the logs of only %d of its pods", e.ID, maxFollowedPods)
		e.needs.Notices = append(e.needs.Notices, notice)
		return
	}
	for i := range pod.Containers {
		container := &pod.Containers[i]
		runs := endedRuns(container)
		switch {
		case pod.RunsOnce() && !container.Sidecar:
			if container.Running {
				// A pod may be deleted before its end is seen, but it cannot still be running once its Job has ended.
				runs = append(runs, LogRun{Attempt: int(container.Restarts) + 1, Ended: !state.endedAt.IsZero()})
			}
		case pod.Ref != state.crashing.pod || container.Name != state.crashing.container:
			continue
		}
		if len(runs) > 0 {
			e.needs.Follow = append(e.needs.Follow, Log{Pod: pod, Container: container.Name, Runs: runs})
		}
	}
}

// endedRuns goes by the restart count, which rises only when the next run starts.
func endedRuns(c *workload.Container) []LogRun {
	var runs []LogRun
	attempt := int(c.Restarts) + 1
	if c.LastExit != nil {
		previous := LogRun{Attempt: attempt, Previous: true, Ended: true}
		if c.Running || c.Exit != nil {
			previous.Attempt--
		}
		runs = append(runs, previous)
	}
	if c.Exit != nil {
		runs = append(runs, LogRun{Attempt: attempt, Ended: true})
	}
	return runs
}
