package diagnose

import (
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
)

// Reasons of the kubelet's Events.
const (
	reasonPulling   = "Pulling"
	reasonPulled    = "Pulled"
	reasonKilling   = "Killing"
	reasonUnhealthy = "Unhealthy"
)

// class says how likely a problem is to heal. A problem of a higher class is the likelier root cause.
type class int

const (
	// starting is no fault, but says what a pod is doing.
	starting class = iota
	oftenHeals
	rarelyHeals
	cannotHeal
)

// Problem is one thing that keeps pods from being ready.
type Problem struct {
	Reason    string
	Pod       *workload.Pod
	Container *workload.Container

	class class
	// subject is the same for all pods that share the problem; detail is one pod's.
	subject, detail string
	advice          string
	exit            *workload.Exit
	// exitUnknown tells that the exit's code is not the real one, and runRemoved that the run's log is gone.
	exitUnknown, runRemoved bool
	// image is the image that the container is waiting for.
	image string
	// backsOff tells that Kubernetes must be seen to try again before the problem is fatal.
	backsOff bool
	// incurable tells that the problem cannot end because another target becomes ready. Its grace period starts at
	// once.
	incurable bool
	// affected is how many of total pods share the problem.
	affected, total int
	// scope follows the subject in the message, as in " in 2 of 3 new pods".
	scope string
}

// fault gives a problem that often heals.
func fault(reason, subject, detail string) *Problem {
	return &Problem{Reason: reason, class: oftenHeals, subject: subject, detail: detail}
}

// String gives the problem as one line.
func (p *Problem) String() string {
	return text.Join(p.subject+p.scope, p.detail)
}

// IsFault tells a real problem from a pod that is only starting.
func (p *Problem) IsFault() bool { return p != nil && p.class > starting }

// Crashed tells that the problem is a run that ended when it should not have.
func (p *Problem) Crashed() bool { return p != nil && p.exit != nil }

// Logs tells whether the container has a log that bears on the problem, and
// whether that is the log of its previous run.
func (p *Problem) Logs() (useful, previous bool) {
	if p == nil || p.Container == nil {
		return false, false
	}
	return p.exit != nil || p.Container.Running, p.exit != nil && p.Container.Exit == nil && !p.runRemoved
}
