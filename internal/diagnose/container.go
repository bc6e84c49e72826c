package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
)

// This file turns the state of one container into a Problem.

func titleOf(c *workload.Container) string {
	switch {
	case c.Init:
		return "init container " + c.Name
	case c.Sidecar:
		return "sidecar " + c.Name
	default:
		return "container " + c.Name
	}
}

// isTrying tells that the container is running, or is still being set up with no error so far.
func isTrying(c *workload.Container) bool { return c.Running || c.Exit == nil && !isPastSetup(*c) }

func endedAtMostOnce(c *workload.Container) bool {
	return c.Restarts == 0 || c.Restarts == 1 && c.Running
}

// lastCrash gives the latest run that ended when it should not have, or nil.
func (p *podCheck) lastCrash(c *workload.Container) *workload.Exit {
	exit := cmp.Or(c.Exit, c.LastExit)
	mayEnd := c.Init || p.pod.RunsOnce()
	switch {
	case exit == nil:
		return nil
	case exit.RestartsAll, exit.Reason == workload.ReasonRestartingAll, p.pod.RestartingAll:
		return p.state.trigger.blame(p.pod, c, exit)
	case mayEnd && exit.Code == 0:
		return nil
	case c.Sidecar && p.pod.Ended():
		return nil // A sidecar is killed when the work is done.
	default:
		return exit
	}
}

// waitingProblem gives the problem that keeps a container from being created, or nil.
func waitingProblem(c *workload.Container, pullError string) *Problem {
	if c.WaitingReason == "" {
		return nil
	}
	problem := &Problem{
		Reason: c.WaitingReason, class: rarelyHeals,
		subject: titleOf(c) + " cannot be created", detail: c.WaitingMessage,
	}
	problem.image = imageNamedIn(c, c.WaitingMessage, pullError)
	title := "image " + problem.image
	if problem.image != c.Image {
		title = "volume " + title
	}
	switch c.WaitingReason {
	case "InvalidImageName":
		problem.class, problem.subject = cannotHeal, titleOf(c)+" has an invalid image name"
		if problem.image != c.Image {
			problem.subject = titleOf(c) + " mounts a volume with an invalid image name"
		}
		problem.detail = text.Join(c.WaitingReason, c.WaitingMessage)
	case "ErrImageNeverPull":
		problem.subject, problem.incurable = title+" is not on the node", true
	case reason.ErrImagePull, "ImagePullBackOff", "RegistryUnavailable", "ImageInspectError",
		"SignatureValidationFailed":
		return pullProblem(problem.image, title, pullError)
	case "CreateContainerConfigError":
		if strings.Contains(c.WaitingMessage, "failed to sync") { // The kubelet's own cache, not the pod's spec.
			problem.class = oftenHeals
		}
	case "CreateContainerError":
		problem.detail = innermost(c.WaitingMessage)
		if !cannotStart(c.WaitingMessage) {
			problem.class = oftenHeals
		}
	default:
		return nil
	}
	return problem
}

func pullProblem(image, title, pullError string) *Problem {
	problem := &Problem{class: rarelyHeals, detail: innermost(pullError), backsOff: true}
	switch classifyPull(pullError) {
	case pullNotFound:
		problem.Reason, problem.subject, problem.incurable = reason.ImageNotFound, title+" is not found", true
		problem.advice = "check the image's name and tag, and that it was pushed"
		if problem.detail == image+": not found" {
			problem.detail = ""
		}
	case pullDenied:
		problem.Reason, problem.subject = reason.ImagePullDenied, "access to "+title+" is denied"
		problem.advice = "check the image's name and the pod's imagePullSecrets"
	case pullUnknown:
		problem.Reason, problem.subject = reason.ErrImagePull, title+" cannot be pulled"
		problem.class = oftenHeals
	}
	return problem
}

func crashProblem(c *workload.Container, exit *workload.Exit, events []*workload.Event) *Problem {
	problem := &Problem{
		Reason: reason.CrashLoopBackOff, class: rarelyHeals,
		subject: titleOf(c) + " is crash-looping", exit: exit, backsOff: true,
	}
	switch {
	case exit.Final:
		problem.Reason, problem.subject = reason.ContainerFailed, titleOf(c)+" failed"
	case endedAtMostOnce(c):
		problem.subject = titleOf(c) + " crashed"
	}
	problem.detail = fmt.Sprintf("exit code %d", exit.Code)
	killed := newest(events, func(e *workload.Event) bool {
		// The kill comes up to the termination grace period before the exit.
		return e.Container == c.Name && e.Reason == reasonKilling && !e.Last.Before(exit.Finished.Add(-exit.Lasted))
	})
	switch {
	case exit.Reason == reason.OOMKilled:
		problem.Reason, problem.detail = exit.Reason, "OOMKilled, "+problem.detail
		if c.MemoryLimit != "" {
			problem.advice = "its memory limit is " + c.MemoryLimit
		}
	case exit.Reason == reason.StartError || exit.Reason == "ContainerCannotRun":
		problem.Reason, problem.subject = reason.StartError, titleOf(c)+" cannot start"
		problem.detail = cmp.Or(innermost(exit.Message), problem.detail)
	case killed != nil:
		probe := "liveness"
		if strings.Contains(killed.Message, "startup probe") {
			probe = "startup"
		}
		problem.Reason, problem.detail = reason.KilledByProbe, "killed by its "+probe+" probe, "+problem.detail
	case exit.Code == 0:
		problem.advice = "it ends without an error, but a container of this pod must keep running"
	case exit.Message != "":
		problem.advice = "its termination message: " + exit.Message
	}
	if c.Restarts > 0 {
		problem.detail += ", " + text.Count(c.Restarts, "restart")
	}
	return problem
}

// runningProblem says why a running container is not ready, or which probe it fails although it is ready.
func runningProblem(c *workload.Container, events []*workload.Event) *Problem {
	probe := newest(events, func(e *workload.Event) bool {
		isOfThisRun := e.Container == c.Name && e.Reason == reasonUnhealthy && !e.Last.Before(c.Started)
		return isOfThisRun && failsLiveness(c, e) == c.Ready
	})
	switch {
	case probe != nil && c.Ready:
		return fault(reason.ProbeFailing, titleOf(c)+" is unhealthy", strings.TrimSuffix(probe.Message, ":"))
	case c.Ready:
		return fault(reason.ProbeFailing, titleOf(c)+" is unhealthy", "its liveness probe has failed")
	case probe != nil:
		return fault(reason.ProbeFailing, titleOf(c)+" is not ready", strings.TrimSuffix(probe.Message, ":"))
	case c.Init:
		return &Problem{Reason: reason.Initializing, subject: titleOf(c) + " is still running"}
	default:
		return &Problem{Reason: reason.ContainerNotReady, subject: titleOf(c) + " is running but not ready"}
	}
}
