package diagnose

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
)

// podProblem gives the problem that keeps the pod as a whole from being ready, or nil.
func (p *podCheck) podProblem() *Problem {
	pod := p.pod
	if pod.Stopped() {
		return fault(pod.Reason, "the node stopped the pod", text.Join(pod.Reason, pod.Message))
	}
	if pod.Ready || pod.Ended() {
		return nil
	}
	if !slices.ContainsFunc(pod.Containers, hasRun) {
		for _, check := range []func() *Problem{p.claimProblem, p.schedulingProblem, p.setupProblem} {
			if problem := check(); problem != nil {
				return problem
			}
		}
	}
	containersReady := !slices.ContainsFunc(pod.Containers, isUnready)
	if len(pod.Gates) > 0 && (pod.Node == "" || containersReady) {
		return fault(reason.Gated, "a gate is closed", text.List(pod.Gates))
	}
	return nil
}

func isUnready(c workload.Container) bool { return !c.Ready && !c.Init }

func hasRun(c workload.Container) bool { return c.Running || c.Exit != nil || c.LastExit != nil }

// isPastSetup tells that the kubelet has got as far as the container itself.
func isPastSetup(c workload.Container) bool {
	return c.WaitingReason != "" && c.WaitingReason != "ContainerCreating" && c.WaitingReason != "PodInitializing"
}

func (p *podCheck) claimProblem() *Problem {
	unscheduledOtherwise := p.pod.Unscheduled != "" && !strings.Contains(p.pod.Unscheduled, "unbound")
	for _, name := range p.pod.Claims {
		claim := p.Store.Claim(name)
		if claim == nil || claim.Bound {
			continue
		}
		event := MostRelevantEvent(p.Store, claim.Ref, time.Time{})
		// A claim that waits for its consumer is the effect of a scheduling problem, not its cause.
		if unscheduledOtherwise && (event == nil || !event.Warning) {
			continue
		}
		detail := claim.String()
		if event != nil {
			detail = text.Join(detail, event.Message)
		}
		return fault(reason.ClaimUnbound, "a volume claim is not bound", detail)
	}
	return nil
}

func (p *podCheck) schedulingProblem() *Problem {
	if p.pod.Unscheduled == "" {
		return p.silentScheduler()
	}
	why, _, _ := strings.Cut(p.pod.Unscheduled, " preemption: ")
	why = strings.TrimSuffix(why, " no new claims to deallocate,")
	return fault(reason.Unschedulable, "scheduling fails", why)
}

// silentScheduler gives a problem if no scheduler has placed the pod or turned it down in time. The API server accepts
// any schedulerName, so it may be misspelt.
func (p *podCheck) silentScheduler() *Problem {
	pod := p.pod
	answered := pod.Scheduled || pod.SchedulerAnswered || newest(p.events, isFailedScheduling) != nil
	if answered || pod.Scheduler == "" || !p.await(pod.Created.Add(p.Timing.SchedulerSilence)) {
		return nil
	}
	problem := fault(reason.NoScheduler, "nothing answers to schedulerName "+pod.Scheduler, "")
	problem.advice = "check the name, and that this scheduler is installed and running"
	if pod.Scheduler == corev1.DefaultSchedulerName {
		problem.class = starting // It has a long queue more often than it is down.
		problem.subject, problem.advice = "the default scheduler has not answered", ""
	}
	return problem
}

func isFailedScheduling(e *workload.Event) bool { return e.Reason == "FailedScheduling" }

// setupProblem gives a problem with the pod's volumes or its sandbox, or nil. Both are set up before any container.
func (p *podCheck) setupProblem() *Problem {
	if slices.ContainsFunc(p.pod.Containers, isPastSetup) {
		return nil
	}
	for _, event := range p.events {
		switch event.Reason {
		case reasonPulling, reasonPulled:
			return nil // A pull begins only once the volumes and the sandbox are set up.
		case "FailedMount", "FailedAttachVolume", "FailedMapVolume":
			return fault(event.Reason, "a volume cannot be mounted", event.Message)
		case "FailedCreatePodSandBox", "NetworkNotReady":
			return fault(event.Reason, "the pod's sandbox cannot be set up", event.Message)
		}
	}
	return nil
}
