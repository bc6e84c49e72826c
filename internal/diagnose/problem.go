package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	reasonPulling      = "Pulling"
	reasonErrImagePull = "ErrImagePull"
	reasonFailedCreate = "FailedCreate"
)

// class says how likely a problem is to pass. A higher one is the likelier root cause.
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
	Pod       *Pod
	Container *Container

	class class
	// subject is the same for all pods that share the problem; detail is one pod's.
	subject, detail string
	advice          string
	exit            *Exit
	// backsOff tells that Kubernetes must be seen to try again before the problem is fatal.
	backsOff bool
	// incurable tells that no other target can be the cure.
	incurable bool
	// affected of total pods share it.
	affected, total int
	scope           string
}

// String gives the problem as one line.
func (p *Problem) String() string {
	return Join(p.subject+p.scope, p.detail)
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
	return p.exit != nil || p.Container.Running, p.exit != nil && p.Container.Exit == nil
}

func (c *Container) title() string {
	switch {
	case c.Init:
		return "init container " + c.Name
	case c.Sidecar:
		return "sidecar " + c.Name
	default:
		return "container " + c.Name
	}
}

// trying tells that a run is alive, or about to be.
func (c *Container) trying() bool { return c.Running || c.Exit == nil && !pastSetup(*c) }

// firstTries tells that at most one run has ended.
func (c *Container) firstTries() bool { return c.Restarts == 0 || c.Restarts == 1 && c.Running }

// crash gives the latest run that ended when it should not have, or nil.
func (c *Container) crash(pod *Pod) *Exit {
	exit := cmp.Or(c.Exit, c.LastExit)
	mayEnd := c.Init || pod.runsOnce()
	// A sidecar is killed when the work is done.
	if exit == nil || mayEnd && exit.Code == 0 || c.Sidecar && pod.Ended() {
		return nil
	}
	return exit
}

// waitingProblem is what keeps a container from being created, or nil.
func waitingProblem(c *Container, pullError string) *Problem {
	problem := &Problem{Reason: c.WaitingReason, class: rarelyHeals, subject: c.title() + " cannot be created", detail: c.WaitingMessage}
	switch c.WaitingReason {
	case "InvalidImageName":
		problem.class, problem.subject = cannotHeal, c.title()+" has an invalid image name"
		problem.detail = Join(c.WaitingReason, c.WaitingMessage)
	case "ErrImageNeverPull":
		problem.subject, problem.incurable = "image "+c.Image+" is not on the node", true
	case reasonErrImagePull, "ImagePullBackOff", "RegistryUnavailable", "ImageInspectError", "SignatureValidationFailed":
		return pullProblem(c, pullError)
	case "CreateContainerConfigError":
		if strings.Contains(c.WaitingMessage, "failed to sync") { // The kubelet's own cache, not the pod's spec.
			problem.class = oftenHeals
		}
	case "CreateContainerError":
		if problem.detail = innermost(c.WaitingMessage); !cannotStart(c.WaitingMessage) {
			problem.class = oftenHeals
		}
	default:
		return nil
	}
	return problem
}

func pullProblem(c *Container, pullError string) *Problem {
	problem := &Problem{class: rarelyHeals, detail: innermost(pullError), backsOff: true}
	switch classifyPull(pullError) {
	case pullNotFound:
		problem.Reason, problem.subject, problem.incurable = "ImageNotFound", "image "+c.Image+" is not found", true
		problem.advice = "check the image's name and tag, and that it was pushed"
		if problem.detail == c.Image+": not found" {
			problem.detail = ""
		}
	case pullDenied:
		problem.Reason, problem.subject = "ImagePullDenied", "access to image "+c.Image+" is denied"
		problem.advice = "check the image's name and the pod's imagePullSecrets"
	case pullUnknown:
		problem.Reason, problem.subject, problem.class = reasonErrImagePull, "image "+c.Image+" cannot be pulled", oftenHeals
	}
	return problem
}

func crashProblem(pod *Pod, c *Container, exit *Exit, events []*Event) *Problem {
	problem := &Problem{Reason: "CrashLoopBackOff", class: rarelyHeals, subject: c.title() + " is crash-looping", exit: exit, backsOff: true}
	switch {
	case pod.RestartPolicy == corev1.RestartPolicyNever && !c.Sidecar:
		problem.Reason, problem.subject = "ContainerFailed", c.title()+" failed"
	case c.firstTries():
		problem.subject = c.title() + " crashed"
	}
	problem.detail = fmt.Sprintf("exit code %d", exit.Code)
	killed := newest(events, func(e *Event) bool {
		// The kill comes up to the termination grace period before the exit.
		return e.Container == c.Name && e.Reason == "Killing" && !e.Last.Before(exit.Finished.Add(-exit.Lasted))
	})
	switch {
	case exit.Reason == "OOMKilled":
		problem.Reason, problem.detail = exit.Reason, "OOMKilled, "+problem.detail
		if c.MemoryLimit != "" {
			problem.advice = "its memory limit is " + c.MemoryLimit
		}
	case exit.Reason == "StartError" || exit.Reason == "ContainerCannotRun":
		problem.Reason, problem.subject, problem.detail = "StartError", c.title()+" cannot start", cmp.Or(innermost(exit.Message), problem.detail)
	case killed != nil:
		probe := "liveness"
		if strings.Contains(killed.Message, "startup probe") {
			probe = "startup"
		}
		problem.Reason, problem.detail = "KilledByProbe", "killed by its "+probe+" probe, "+problem.detail
	case exit.Code == 0:
		problem.advice = "it ends without an error, but a container of this pod must keep running"
	case exit.Message != "":
		problem.advice = "its termination message: " + exit.Message
	}
	if c.Restarts > 0 {
		problem.detail += ", " + Count(int(c.Restarts), "restart")
	}
	return problem
}

// runningProblem is why a container that runs is not ready.
func runningProblem(c *Container, events []*Event) *Problem {
	probe := newest(events, func(e *Event) bool {
		return e.Container == c.Name && e.Reason == "Unhealthy" && !e.Last.Before(c.Started)
	})
	switch {
	case probe != nil && c.Ready:
		return &Problem{Reason: "ProbeFailing", class: oftenHeals, subject: c.title() + " is unhealthy", detail: strings.TrimSuffix(probe.Message, ":")}
	case probe != nil:
		return &Problem{Reason: "ProbeFailing", class: oftenHeals, subject: c.title() + " is not ready", detail: strings.TrimSuffix(probe.Message, ":")}
	case c.Init:
		return &Problem{Reason: "Initializing", subject: c.title() + " is still running"}
	default:
		return &Problem{Reason: "ContainerNotReady", subject: c.title() + " is running but not ready"}
	}
}

// stillRunning is no fault, but leads to the log of a Job that takes too long.
func stillRunning(c *Container) *Problem {
	return &Problem{Reason: "Running", subject: c.title() + " is still running"}
}

// podProblem is what holds up a pod as a whole, or nil.
func (n *Namespace) podProblem(pod *Pod, events []*Event) *Problem {
	if pod.Phase == corev1.PodFailed && pod.Reason != "" {
		return &Problem{Reason: pod.Reason, class: oftenHeals, subject: "the node stopped the pod", detail: Join(pod.Reason, pod.Message)}
	}
	if pod.Ready || pod.Ended() {
		return nil
	}
	begun := slices.ContainsFunc(pod.Containers, func(c Container) bool { return c.Running || c.Exit != nil || c.LastExit != nil })
	if !begun {
		if problem := n.claimProblem(pod); problem != nil {
			return problem
		}
	}
	setup := newest(events, func(e *Event) bool {
		// A pull begins only once the volumes and the sandbox are there.
		return slices.Contains([]string{reasonPulling, "FailedMount", "FailedAttachVolume", "FailedMapVolume", "FailedCreatePodSandBox", "NetworkNotReady"}, e.Reason)
	})
	switch {
	case pod.Unscheduled != "":
		reason, _, _ := strings.Cut(pod.Unscheduled, " preemption: ")
		reason = strings.TrimSuffix(reason, " no new claims to deallocate,")
		return &Problem{Reason: corev1.PodReasonUnschedulable, class: oftenHeals, subject: "scheduling fails", detail: reason}
	case !begun && setup != nil && setup.Warning && !slices.ContainsFunc(pod.Containers, pastSetup):
		subject := "a volume cannot be mounted"
		if !containsAny(setup.Reason, "Mount", "Volume") {
			subject = "the pod's sandbox cannot be set up"
		}
		return &Problem{Reason: setup.Reason, class: oftenHeals, subject: subject, detail: setup.Message}
	case len(pod.Gates) > 0 && (pod.Node == "" || !slices.ContainsFunc(pod.Containers, func(c Container) bool { return !c.Ready && !c.Init })):
		return &Problem{Reason: "Gated", class: oftenHeals, subject: "a gate is closed", detail: list(pod.Gates)}
	default:
		return nil
	}
}

// pastSetup tells that the kubelet has got as far as the container itself.
func pastSetup(c Container) bool {
	return c.WaitingReason != "" && c.WaitingReason != "ContainerCreating" && c.WaitingReason != "PodInitializing"
}

func (n *Namespace) claimProblem(pod *Pod) *Problem {
	for _, name := range pod.Claims {
		claim, found := n.Claims.Get(name)
		if !found || claim.Bound {
			continue
		}
		event := n.Telling(claim.Ref, time.Time{})
		// A claim that waits for its consumer is the effect of a scheduling problem, not its cause.
		if pod.Unscheduled != "" && (event == nil || event.Reason == reasonWaitForConsumer) && !strings.Contains(pod.Unscheduled, "unbound") {
			continue
		}
		problem := &Problem{Reason: "ClaimUnbound", class: oftenHeals, subject: "a volume claim is not bound", detail: claim.String()}
		if event != nil {
			problem.detail = Join(problem.detail, event.Message)
		}
		return problem
	}
	return nil
}
