package simulator

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// crashAfter is how long a container runs before it crashes. One that crashes once is ready for a while first.
	crashAfter     = 2 * second
	crashOnceAfter = 4 * second
	stopAfter      = 3 * second
	livenessPeriod = 2 * second
	// eventBurst is how many Events of one type the kubelet sends about a pod. It drops the rest.
	eventBurst = 25
)

// pod is a pod and its kubelet.
type pod struct {
	object
	node    *node
	version version
	fate    fate
	spec    corev1.PodSpec
	status  corev1.PodStatus
	kubelet *process
	// isReady is what its status says, and works whether that is deserved.
	isReady, works bool
	// isBroken tells that its last try failed, and hasFailed that any did.
	isBroken, hasFailed bool
	// onChange tells its controller.
	onChange func()
	events   map[string]*event
	// sent counts its Events by their type.
	sent map[string]int
}

// event is an Event and its repeats.
type event struct {
	object
	count int32
}

func image(n *node, v version) string {
	if n.fate == invalidImage && v == ours {
		return "shop/" + n.name + ":V2:"
	}
	return fmt.Sprintf("shop/%s:v%d", n.name, v)
}

func podTemplate(n *node, v version) corev1.PodTemplateSpec {
	container := corev1.Container{Name: "app", Image: image(n, v)}
	spec := corev1.PodSpec{RestartPolicy: corev1.RestartPolicyAlways}
	if n.kind == job {
		spec.RestartPolicy = corev1.RestartPolicyNever
	} else if !n.noProbe {
		container.ReadinessProbe = &corev1.Probe{}
	}
	if n.livenessThreshold > 0 {
		container.LivenessProbe = &corev1.Probe{PeriodSeconds: int32(livenessPeriod / second), FailureThreshold: n.livenessThreshold}
	}
	spec.Containers = []corev1.Container{container}
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": n.name}}, Spec: spec}
}

func (c *cluster) fateOf(n *node, v version) fate {
	switch {
	case v == ours:
		return n.fate
	case v == later:
		return c.story.later.fate
	case n.wasBroken:
		return crashes
	default:
		return healthy
	}
}

func (c *cluster) newPod(n *node, v version, name, nodeName string, owner *object, labels map[string]string) *pod {
	template := podTemplate(n, v)
	p := &pod{object: c.newObject("Pod", n.namespace, name), node: n, version: v, fate: c.fateOf(n, v), spec: template.Spec}
	p.spec.NodeName, p.status.Phase, p.onChange = nodeName, corev1.PodPending, func() {}
	p.events, p.sent = map[string]*event{}, map[string]int{}
	p.changeSpec(applier{manager: controllerManager, labels: merged(template.Labels, labels), owner: owner})
	p.write(p.whole())
	return p
}

func (p *pod) whole() *corev1.Pod {
	return &corev1.Pod{ObjectMeta: p.ObjectMeta, Spec: p.spec, Status: p.status}
}

func (p *pod) isActive() bool { return p.exists() && p.DeletionTimestamp == nil }

// report writes the state of the container.
func (p *pod) report(phase corev1.PodPhase, container corev1.ContainerStatus) {
	now := p.c.timestamp()
	condition := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: now}
	if container.Ready {
		condition.Status = corev1.ConditionTrue
	}
	if len(p.status.Conditions) > 0 && container.Ready == p.isReady {
		condition = p.status.Conditions[1]
	}
	scheduled := corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: p.CreationTimestamp}
	container.Name, container.Image, container.Started = "app", p.spec.Containers[0].Image, new(container.State.Running != nil)
	p.status = corev1.PodStatus{
		Phase: phase, StartTime: new(p.CreationTimestamp), Conditions: []corev1.PodCondition{scheduled, condition},
		ContainerStatuses: []corev1.ContainerStatus{container},
	}
	p.isReady = container.Ready
	p.changeStatus("kubelet")
	p.write(p.whole())
	p.onChange()
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func (p *pod) running() corev1.ContainerState {
	return corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: p.c.timestamp()}}
}

func (p *pod) exited(run corev1.ContainerState, code int32) corev1.ContainerState {
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: code, Reason: []string{"Completed", "Error"}[min(code, 1)], StartedAt: run.Running.StartedAt, FinishedAt: p.c.timestamp(),
	}}
}

// backOff is the kubelet's pause after that many earlier failures.
func backOff(failures int32) time.Duration { return min(10*second<<min(failures, 5), 5*time.Minute) }

// keepRunning is the kubelet of a pod that restarts.
func (p *pod) keepRunning() {
	c, takes := p.c, 500*ms
	if p.version == ours {
		takes = p.node.takes
	}
	c.sleep(300 * ms)
	p.report(corev1.PodPending, corev1.ContainerStatus{State: waiting("ContainerCreating", "")})
	c.sleep(700 * ms)
	switch {
	case p.fate == invalidImage:
		p.isBroken = true
		p.report(corev1.PodPending, corev1.ContainerStatus{State: waiting("InvalidImageName", "invalid reference format")})
		return
	case p.fate == noImage:
		p.keepPulling()
	case p.fate == killed:
		p.keepKilling()
	case p.node.noProbe && p.fate == neverReady:
		return
	case p.node.noProbe && p.fate == healthy: // With no probe, only the pull can be slow.
		c.sleep(takes)
	}

	for container := (corev1.ContainerStatus{}); ; container.RestartCount++ {
		began, isGood := c.now, p.willWork()
		container.State, container.Ready, p.works = p.running(), p.node.noProbe, isGood
		p.isBroken = p.isBroken && !isGood
		p.report(corev1.PodRunning, container)
		if p.fate == neverReady {
			p.failProbe("Readiness probe failed: HTTP probe failed with statuscode: 503")
			return
		}
		if p.node.failsLivenessOnce && p.version == ours {
			p.failProbe("Liveness probe failed: connection refused")
		}
		if isGood && !container.Ready {
			c.sleep(takes)
			container.Ready = true
			p.report(corev1.PodRunning, container)
		}
		switch {
		case !isGood:
			c.sleep(crashAfter)
		case p.fate == crashesOnce && container.RestartCount == 0:
			c.sleep(crashOnceAfter)
		default:
			return
		}

		container.State, container.Ready, p.works = p.exited(container.State, 1), false, false
		p.noteFailure(began)
		p.report(corev1.PodRunning, container)
		container.LastTerminationState = container.State
		c.sleep(second)
		if container.RestartCount > 0 { // The first restart has no back-off.
			pause := backOff(container.RestartCount - 1)
			container.State = waiting("CrashLoopBackOff", fmt.Sprintf("back-off %s restarting failed container=app", pause))
			p.report(corev1.PodRunning, container)
			c.sleep(pause)
		}
	}
}

func (p *pod) willWork() bool {
	switch n := p.node; {
	case p.fate != crashesUntil:
		return p.fate == healthy || p.fate == crashesOnce
	case n.needs == nil:
		return p.c.now >= n.healsAt
	default:
		return n.needs.actor.facts().has(ready)
	}
}

func (p *pod) keepPulling() {
	name := p.spec.Containers[0].Image
	why := fmt.Sprintf("rpc error: code = NotFound desc = failed to pull and unpack image %q: failed to resolve reference %[1]q: %[1]s: not found", name)
	for failures := int32(0); ; failures++ {
		p.noteFailure(p.c.now)
		p.report(corev1.PodPending, corev1.ContainerStatus{State: waiting("ErrImagePull", why)})
		p.c.sleep(3 * second)
		p.report(corev1.PodPending, corev1.ContainerStatus{State: waiting("ImagePullBackOff", fmt.Sprintf("Back-off pulling image %q: ErrImagePull: %s", name, why))})
		p.c.sleep(backOff(failures))
	}
}

// keepKilling follows the recording liveness-kills. For its first restarts, the kubelet never shows the container down.
func (p *pod) keepKilling() {
	c, n := p.c, p.node
	for container := (corev1.ContainerStatus{}); ; container.RestartCount++ {
		began := c.now
		container.State, container.Ready = p.running(), n.noProbe
		p.report(corev1.PodRunning, container)
		for range n.livenessThreshold {
			c.sleep(livenessPeriod)
			p.failProbe("Liveness probe failed: connection refused")
			if !container.Ready && c.now-began < n.takes {
				p.failProbe("Readiness probe failed: connection refused")
			} else if !container.Ready {
				container.Ready = true
				p.report(corev1.PodRunning, container)
			}
		}
		p.tell(corev1.EventTypeNormal, "Killing", "Container app failed liveness probe, will be restarted")
		c.sleep(stopAfter)
		container.LastTerminationState = p.exited(container.State, 137)
		p.noteFailure(began)
		if container.RestartCount >= 3 {
			pause := backOff(container.RestartCount - 2)
			container.State = waiting("CrashLoopBackOff", fmt.Sprintf("back-off %s restarting failed container=app", pause))
			container.Ready = false
			p.report(corev1.PodRunning, container)
			c.sleep(pause)
		}
	}
}

func (p *pod) noteFailure(began time.Duration) {
	p.isBroken, p.hasFailed = true, true
	if p.version == ours {
		p.c.attempts = append(p.c.attempts, attempt{p.node, p, began, p.c.now})
	}
}

func (p *pod) failProbe(message string) { p.tell(corev1.EventTypeWarning, "Unhealthy", message) }

func (p *pod) tell(eventType, reason, message string) {
	if p.sent[eventType]++; p.sent[eventType] > eventBurst {
		return
	}
	e := p.events[message]
	if e == nil {
		e = &event{object: p.c.newObject("Event", p.Namespace, fmt.Sprint(p.Name, ".", p.UID, ".", len(p.events)))}
		e.changeSpec(applier{manager: "kubelet"})
		p.events[message] = e
	}
	e.count++
	e.write(&corev1.Event{
		ObjectMeta: e.ObjectMeta, Type: eventType, Reason: reason, Message: message, Count: e.count, LastTimestamp: p.c.timestamp(),
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: p.Namespace, Name: p.Name, UID: p.UID, FieldPath: "spec.containers{app}"},
	})
}

// delete gives a container that runs some time to stop.
func (p *pod) delete() {
	p.c.end(p.kubelet)
	p.DeletionTimestamp, p.DeletionGracePeriodSeconds = &metav1.Time{Time: p.c.timestamp().Add(30 * second)}, new(int64(30))
	p.write(p.whole())
	p.onChange()
	p.c.spawn(func() {
		if p.c.sleep(200 * ms); p.isReady {
			p.c.sleep(stopAfter)
		}
		p.remove(p.whole())
		p.onChange()
	})
}
