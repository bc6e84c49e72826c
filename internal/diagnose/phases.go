package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/workload"
)

// PhaseKind is what a pod does in a Phase.
type PhaseKind string

// The kinds of phase, in the order in which they first come.
const (
	Scheduling PhaseKind = "scheduling"
	// Starting is the node's work between the other phases: volumes, the sandbox, and creating containers.
	Starting PhaseKind = "starting"
	// Pulling lasts from the first try to the first success.
	Pulling PhaseKind = "pulling"
	// Initializing is one init container, with all its tries.
	Initializing PhaseKind = "initializing"
	// Readiness lasts from the start of the containers until the pod is ready. A pod that runs once has Running.
	Readiness PhaseKind = "readiness"
	Running   PhaseKind = "running"
)

// Phase is one stretch of a pod's way to being ready, or to its end. Times come from the cluster, in whole seconds.
type Phase struct {
	Kind PhaseKind
	// Subject is the image of Pulling, or the container of Initializing.
	Subject string
	// End is zero while the phase lasts.
	Start, End time.Time
}

// String gives a phrase that fits in "PHRASE for 40s" and in "40s PHRASE".
func (p Phase) String() string {
	switch p.Kind {
	case Pulling:
		return "pulling " + p.Subject
	case Initializing:
		return "running init container " + p.Subject
	case Scheduling:
		return "waiting to be scheduled"
	case Readiness:
		return "waiting to be ready"
	default:
		return string(p.Kind)
	}
}

// Timeline is the phases of one pod, in order and with no gaps. The zero value is that of no pod.
type Timeline struct {
	Pod    string
	Phases []Phase
}

// Present gives the pod's last phase. It reports false if that phase has ended, or if there is none.
func (t Timeline) Present() (Phase, bool) {
	if len(t.Phases) == 0 {
		return Phase{}, false
	}
	last := t.Phases[len(t.Phases)-1]
	return last, last.End.IsZero()
}

// compare puts the slower pod first. Pods that are still in a phase come first, the oldest leading. The other pods
// follow, from the one that took longest.
func (t Timeline) compare(other Timeline) int {
	start, end := t.Phases[0].Start, t.Phases[len(t.Phases)-1].End
	otherStart, otherEnd := other.Phases[0].Start, other.Phases[len(other.Phases)-1].End
	var order int
	switch {
	case end.IsZero() && otherEnd.IsZero():
		order = start.Compare(otherStart)
	case end.IsZero() || otherEnd.IsZero():
		order = end.Compare(otherEnd)
	default:
		order = cmp.Compare(otherEnd.Sub(otherStart), end.Sub(start))
	}
	return cmp.Or(order, strings.Compare(t.Pod, other.Pod))
}

// timelineBuilder follows a pod through the steps that its node takes in turn.
type timelineBuilder struct {
	phases []Phase
	since  time.Time
}

// begin ends the present phase and starts another. If at is zero, or is not after the start of the present phase, that
// phase has no length and is dropped.
func (b *timelineBuilder) begin(kind PhaseKind, subject string, at time.Time) {
	at = b.end(at)
	if last := len(b.phases) - 1; last >= 0 && b.phases[last].Kind == kind && b.phases[last].Subject == subject {
		b.phases[last].End = time.Time{}
		return
	}
	b.phases = append(b.phases, Phase{Kind: kind, Subject: subject, Start: at})
}

func (b *timelineBuilder) end(at time.Time) time.Time {
	b.since = workload.Latest(b.since, at)
	if last := len(b.phases) - 1; last >= 0 {
		b.phases[last].End = b.since
		if !b.since.After(b.phases[last].Start) {
			b.phases = b.phases[:last]
		}
	}
	return b.since
}

// timeline gives the pod's phases since Input.Since.
func (p *podCheck) timeline() Timeline {
	pod, b := p.pod, &timelineBuilder{since: p.Since}
	b.begin(Scheduling, "", pod.Created)
	if pod.Scheduled {
		b.begin(Starting, "", pod.ScheduledAt)
		p.addContainerPhases(b)
	}
	switch {
	case pod.Ended():
		b.end(lastExitTime(pod))
	case pod.Ready && !pod.RunsOnce():
		b.end(pod.ReadySince)
	}
	return Timeline{Pod: pod.Name, Phases: b.phases}
}

func (p *podCheck) addContainerPhases(b *timelineBuilder) {
	var lastStart time.Time
	stuckPull := ""
	for i := range p.pod.Containers {
		c := &p.pod.Containers[i]
		started := p.state.containers[c.Name].firstStarted
		for _, pull := range p.pullsOf(c) {
			b.begin(Pulling, pull.Subject, pull.Start)
			if pull.End.IsZero() && !hasRun(*c) {
				stuckPull = cmp.Or(stuckPull, pull.Subject)
			} else {
				b.begin(Starting, "", cmp.Or(pull.End, started))
			}
		}
		if !c.Init {
			lastStart = workload.Latest(lastStart, started)
			continue
		}
		if !hasRun(*c) {
			break
		}
		b.begin(Initializing, c.Name, started)
		if c.Exit == nil || c.Exit.Code != 0 {
			return
		}
		b.begin(Starting, "", c.Exit.Finished)
	}
	switch {
	case stuckPull != "":
		b.begin(Pulling, stuckPull, time.Time{}) // The kubelet goes on to the next container when a pull fails.
	case slices.ContainsFunc(p.pod.Containers, func(c workload.Container) bool { return !hasRun(c) }):
	case p.pod.RunsOnce():
		b.begin(Running, "", lastStart)
	default:
		b.begin(Readiness, "", lastStart)
	}
}

// pullsOf gives the first pull of each image that the container needs. The images of its volumes come before its own.
func (p *podCheck) pullsOf(c *workload.Container) []Phase {
	history := p.state.containers[c.Name]
	var pulls []Phase
	for _, image := range append(slices.Clone(c.VolumeImages), c.Image) {
		pull := Phase{Kind: Pulling, Subject: image}
		for _, e := range p.events {
			switch {
			case !isPullOf(c, e) || imageNamedIn(c, e.Message) != image:
			case e.Reason == reasonPulling:
				pull.Start = earliest(pull.Start, e.First)
			case e.Reason == reasonPulled:
				pull.End = earliest(pull.End, e.First)
			}
		}
		// With no Events, the status still shows a pull that fails.
		failing := waitsForImage(c) && imageNamedIn(c, c.WaitingMessage, history.pullError) == image
		if !pull.Start.IsZero() || failing {
			pulls = append(pulls, pull)
		}
	}
	return pulls
}

// earliest gives the earlier of two times. A zero time counts as absent.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func lastExitTime(pod *workload.Pod) (last time.Time) {
	for i := range pod.Containers {
		if exit := pod.Containers[i].Exit; exit != nil {
			last = workload.Latest(last, exit.Finished)
		}
	}
	return last
}
