package diagnose

import (
	"regexp"
	"time"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
)

// The pod's generated name changes with each try, and says nothing.
var refusalPreamble = regexp.MustCompile(
	`^(Error creating: |[Cc]reate Pod \S+ in StatefulSet \S+ failed error: )?(pods "[^"]*" is forbidden: )?`)

// refusalState follows the API server's refusals to let a controller create pods.
type refusalState struct {
	// since is when creation was first seen refused, and lastCreated when the newest pod of that time was created.
	since, lastCreated time.Time
	// mayHaveRoom tells that something has happened since a refusal which may have ended it.
	mayHaveRoom bool
}

// refusal is the latest report that pods cannot be created.
type refusal struct {
	message string
	// current tells that it comes from a condition, or from an Event seen during the wait.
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
		// Within one second it is not known which came first, the refusal or the pod.
		if event.Last.After(pods.lastCreated) || event.Last.Equal(pods.lastCreated) && allReady {
			last = refusal{message: event.Message, current: !event.Seen.IsZero(), seen: event.Seen}
		}
	}
	return last
}

// assess is given whether a current pod is yet to become available.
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

// isDenial tells a decision from a webhook that is down, and may come up.
func isDenial(message string) bool {
	return text.ContainsAny(message, "is forbidden", "denied the request", "denied request", "is invalid") &&
		!text.ContainsAny(message, "failed calling webhook")
}
