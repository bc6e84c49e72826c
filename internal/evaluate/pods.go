package evaluate

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// The log of a Job's pod is read at this many of its crashes.
const maxSavedLogs = 8

// Run is one run of a container.
type Run struct {
	pod       types.UID
	container string
	restarts  int32
	crashed   bool
}

// RunOf is for a problem that has a container.
func RunOf(problem *diagnose.Problem) Run {
	return Run{problem.Pod.UID, problem.Container.Name, problem.Container.Restarts, problem.Crashed()}
}

// podState is what is remembered of an object's pods.
type podState struct {
	tracker    diagnose.Tracker
	assessment diagnose.Assessment
	timeline   timelineState
	// gravest is the last crash that was seen, or else the last problem known of the pods.
	gravest *diagnose.Problem
	// failedLiveness tells that a liveness probe has been seen to fail.
	failedLiveness bool
	// owners are the objects that create the current pods. Their Events tell why, if they cannot.
	owners []workload.Ref
	// lastSaved is the crash whose log was last asked for.
	lastSaved Run
	savedLogs int
}

func (p *podState) problem() *diagnose.Problem {
	if p == nil {
		return nil
	}
	return p.assessment.Problem
}

func (p *podState) forgetAssessment() {
	if p != nil {
		p.assessment = diagnose.Assessment{}
	}
}

func (e *evaluation) forgetPods() {
	e.generation.podFailure = nil
	e.object.pods.forgetAssessment()
}

// podView is a workload's pods in one evaluation. The zero value is for pods that do not matter.
type podView struct {
	matter bool
	access Access
	// watches are those that a failure rests on.
	watches []Watch
	// owned is nil until the pods have been read.
	owned *diagnose.OwnedPods
}

// readPods looks at a workload's pods, unless it is ready and they could not change that.
func (e *evaluation) readPods(verdict status.Verdict) status.Verdict {
	w := e.snapshot.workload
	if w == nil || verdict.Status == status.Current && !e.needsPodsWhenReady(verdict) {
		e.forgetPods()
		return verdict
	}
	access, watches := e.watchPods(w.Reads, w.Labels, false)
	e.needs.Keys = append(e.needs.Keys, w.Keys()...)
	if verdict.Status != status.Current {
		e.watchEventsToExplain()
	}
	if verdict.Reason == reason.Stale || verdict.Status == status.Terminating {
		e.object.pods.forgetAssessment()
		return verdict
	}
	if w.IsPod {
		access = e.Source
	}
	e.pods = podView{matter: true, access: access, watches: watches}
	if access.State == Synced {
		e.pods.owned = e.assess(w, verdict.Status == status.Failed)
	}
	if e.object.pods != nil && e.object.pods.assessment.RarelyHeals {
		e.rarelyHeals = true
	}
	return verdict
}

func (e *evaluation) needsPodsWhenReady(verdict status.Verdict) bool {
	if e.snapshot.Ended || verdict.Reason == reason.PausedInManifest || e.snapshot.workload.ExplainsOnly {
		return false
	}
	return e.Policy.StableFor > 0 || e.snapshot.custom != nil || e.watchesLiveness() ||
		e.needsMinReady() || e.needsDrain()
}

// watchPods asks for the reads that find a workload's pods. It gives their combined state, and the watches that are not
// optional.
func (e *evaluation) watchPods(reads []workload.Read, labels map[string]string, explainsOnly bool) (Access, []Watch) {
	access := Access{State: Synced, SyncedAt: e.Now}
	var required []Watch
	for _, read := range reads {
		info := read.Resource.Info()
		if !info.FindsPods {
			continue
		}
		w := e.facts(read.Resource)
		w.ExplainsOnly = explainsOnly
		if info.HasPodLabels {
			w.Labels = labels
		}
		found := e.watch(w)
		if !read.Optional {
			required = append(required, w)
		}
		if !read.Optional || found.State == Syncing {
			access = access.and(found)
		}
	}
	return access, required
}

// assess brings the assessment of the pods up to date.
func (e *evaluation) assess(w *workload.Workload, hasFailed bool) *diagnose.OwnedPods {
	if e.object.pods == nil {
		e.object.pods = &podState{}
	}
	state := e.object.pods
	state.timeline.follow(w, e.snapshot.specWritten)
	state.assessment = state.tracker.Assess(diagnose.Input{
		Now: e.Now, Store: e.store(), Workload: w, Timing: e.Policy.Pods, Grace: e.Policy.Grace,
		Held: e.Peers.HeldBy != "", Released: e.Peers.Released, Since: state.timeline.since,
		EventsKnown: e.Related.Access(e.facts(workload.Events)).State == Synced,
		AtDeadline:  e.Phase == LastCheck || e.isOutOfTime(),
	})
	state.failedLiveness = state.failedLiveness || state.assessment.FailingLiveness > 0
	state.timeline.observe(state.assessment.Slowest, e.Start, e.Now)
	e.requeueAt(state.assessment.RequeueAt)
	owned := state.tracker.OwnedPods(e.store(), w)
	state.owners = owned.Owners()
	if owned.WaitsOnClaims() {
		claims := e.facts(workload.Claims)
		claims.ExplainsOnly = true
		e.watch(claims)
	}

	// The pods of a failed Job may be deleted, and then only what was seen before explains it.
	switch {
	case state.assessment.Problem.IsFault(), !state.gravest.Crashed() && owned.Counts().Current > 0:
		state.gravest = state.assessment.Problem
	case e.generation.podFailure != nil, hasFailed && w.RunsToEnd:
		state.assessment.Problem = state.gravest
	}
	if isJob(e.ID.GroupKind) {
		e.saveLog(w)
	}
	return owned
}

// saveLog asks for the log of a Job's crash at once, if the pod may be gone by the end of the wait.
func (e *evaluation) saveLog(job *workload.Workload) {
	state := e.object.pods
	problem := state.assessment.Problem
	if !problem.Crashed() || state.savedLogs >= maxSavedLogs || RunOf(problem) == state.lastSaved {
		return
	}
	// Helm and Argo CD delete their hooks.
	if job.HasTTL || !problem.Pod.Ended() || e.Spec.Role == parent.Listed || e.Spec.Role == parent.Hook {
		e.needs.Log, state.lastSaved = problem, RunOf(problem)
		state.savedLogs++
	}
}

// confirmPods is for a pass that rests on no pod having crashed. A watch that has gone silent shows no crash either.
func (e *evaluation) confirmPods() {
	for _, w := range e.pods.watches {
		if w.Confirms = w.Kind == podKind; w.Confirms {
			e.watch(w)
		}
	}
}
