package diagnose

import (
	"regexp"
	"slices"
	"time"
)

// The pod's generated name changes with each try, and says nothing.
var refusalPreamble = regexp.MustCompile(`^(Error creating: |[Cc]reate Pod \S+ in StatefulSet \S+ failed error: )?(pods "[^"]*" is forbidden: )?`)

// refusal finds that the API server will not let the controller create pods.
func (t *Tracker) refusal(scene Scene, assessment *Assessment) finding {
	var created time.Time
	active, moving, starting := int32(0), false, false
	for _, pod := range slices.Concat(scene.Family.New, scene.Family.Old) {
		created = Latest(created, pod.Created)
		// A pod that is starting or stopping may free the quota that the next one needs.
		moving = moving || pod.Terminating
	}
	for _, pod := range scene.Family.New {
		if pod.active() {
			active++
			starting = starting || !pod.Ready
			moving = moving || !pod.Ready || scene.Workload.minReady > 0 && !assessment.reached(scene.Now, pod.ReadySince.Add(scene.Workload.minReady))
		}
	}
	message, current := scene.Family.refusal, scene.Family.refusal != ""
	var recurred time.Time
	for _, maker := range scene.Family.Makers {
		event := newest(scene.Namespace.eventsOf(maker), func(e *Event) bool { return e.Reason == reasonFailedCreate })
		// Within one second it is not known which came first, the refusal or the pod.
		if event != nil && (event.Last.After(created) || event.Last.Equal(created) && !starting) && (!current || !event.Seen.IsZero()) {
			message, current, recurred = event.Message, current || !event.Seen.IsZero(), event.Seen
		}
	}
	if message == "" || active >= scene.Workload.Wanted {
		t.refusedSince, t.mayHaveRoom = time.Time{}, false
		return finding{}
	}

	problem := &Problem{Reason: reasonFailedCreate, class: oftenHeals, subject: "pods cannot be created", detail: refusalPreamble.ReplaceAllString(message, "")}
	// An old Event may tell of a quota that has since been raised, and a webhook that is down may come up.
	refused := containsAny(message, "is forbidden", "denied the request", "denied request", "is invalid") && !containsAny(message, "failed calling webhook")
	if t.mayHaveRoom = t.mayHaveRoom || moving || scene.Held; !current || !refused || moving {
		t.refusedSince = time.Time{}
		return finding{Problem: problem}
	}
	if t.refusedSince.IsZero() || created.After(t.createdThen) {
		t.refusedSince, t.createdThen = scene.Now, created
	}
	problem.class = rarelyHeals
	// The controller backs off, and keeps its condition until its next try.
	start, over := scene.graceOver(t.refusedSince, false, assessment)
	return finding{problem, over && (!recurred.Before(start) || scene.AtDeadline || !scene.EventsKnown && !t.mayHaveRoom)}
}
