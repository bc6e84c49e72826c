package diagnose

import (
	"regexp"
	"time"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
)

// refusalPreamble matches the start of a FailedCreate message. It has the pod's generated name, which changes with each
// try.
var refusalPreamble = regexp.MustCompile(
	`^(Error creating: |[Cc]reate Pod \S+ in StatefulSet \S+ failed error: )?(pods "[^"]*" is forbidden: )?`)

// refusalState follows the API server's refusals to let a controller create pods.
type refusalState struct {
	// since is when creation was first seen refused, and lastCreated when the newest pod of that time was created.
	since, lastCreated time.Time
	// mayHaveRoom tells that, since the refusal, a pod has been starting or stopping or another target has been
	// pending. Either may have removed the cause.
	mayHaveRoom bool
}

// refusal is the latest report that pods cannot be created.
type refusal struct {
	message string
	// current tells that the report comes from a condition, or from an Event seen during the wait.
	current bool
	seen    time.Time
}

func lastRefusal(store *workload.Store, pods *OwnedPods) refusal {
	last := refusal{message: pods.members.Refusal, current: pods.members.Refusal != ""}
	allReady := pods.counts.Ready == pods.counts.Active
	for _, owner := range pods.Owners() {
		event := newest(store.EventsOf(owner), func(e *workload.Event) bool { return e.Reason == reason.FailedCreate })
		if event == nil || last.current && event.Seen.IsZero() {
			continue
		}
		// Timestamps are in whole seconds, so a refusal and a pod of the same second may have come in either order.
		if event.Last.After(pods.lastCreated) || event.Last.Equal(pods.lastCreated) && allReady {
			last = refusal{message: event.Message, current: !event.Seen.IsZero(), seen: event.Seen}
		}
	}
	return last
}

// assess gives a finding if the controller is refused the pods that it lacks. settling tells that a current pod is not
// yet available.
func (r *refusalState) assess(in *Input, pods *OwnedPods, settling bool, clock *timer) finding {
	last := lastRefusal(in.Store, pods)
	if last.message == "" || pods.counts.Active >= int(in.Workload.Wanted) {
		*r = refusalState{}
		return finding{}
	}
	problem := &Problem{
		Reason: reason.FailedCreate, class: oftenHeals,
		subject: "pods cannot be created", detail: refusalPreamble.ReplaceAllString(last.message, ""),
	}
	// A pod that is starting or stopping may free the quota that the next one needs.
	moving := settling || pods.terminating > 0
	r.mayHaveRoom = r.mayHaveRoom || moving || in.Held
	// An old Event may tell of a quota that has since been raised.
	if moving || !last.current || !isDenial(last.message) {
		r.since = time.Time{}
		return finding{Problem: problem}
	}
	if r.since.IsZero() || pods.lastCreated.After(r.lastCreated) {
		r.since, r.lastCreated = in.Now, pods.lastCreated
	}
	problem.class = rarelyHeals
	start, over := in.awaitGrace(r.since, false, clock)
	// The controller backs off, and keeps its condition until its next try.
	triedAgain := !last.seen.Before(start)
	nothingChanged := !in.EventsKnown && !r.mayHaveRoom
	return finding{problem, over && (triedAgain || nothingChanged || in.AtDeadline)}
}

// isDenial tells whether the API server decided to refuse the pod. A webhook that is down is no denial, since it may
// come up.
func isDenial(message string) bool {
	return text.ContainsAny(message, "is forbidden", "denied the request", "denied request", "is invalid") &&
		!text.ContainsAny(message, "failed calling webhook")
}
