package simulator

import (
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// jobActor is a Job with a backoffLimit of 0, and its controller.
type jobActor struct {
	object
	node    *node
	version version
	status  batchv1.JobStatus
	pod     *pod
	runner  *process
	// failures counts the runs of our release that have failed.
	failures int
}

func newJob(c *cluster, n *node) *jobActor {
	return &jobActor{object: c.newObject(job, n.namespace, n.name), node: n}
}

// apply runs it anew, since a Job cannot be changed.
func (j *jobActor) apply(v version, by applier) {
	j.delete()
	j.version = v
	j.changeSpec(by)
	j.write(j.whole())
	j.runner = j.c.spawn(j.run)
}

func (j *jobActor) delete() {
	if !j.exists() {
		return
	}
	j.c.end(j.runner)
	j.remove(j.whole())
	if j.pod != nil {
		j.pod.remove(j.pod.whole())
	}
	j.pod, j.status = nil, batchv1.JobStatus{}
}

func (j *jobActor) podLabels() map[string]string {
	return map[string]string{batchv1.ControllerUidLabel: string(j.UID)}
}

func (j *jobActor) whole() *batchv1.Job {
	template := podTemplate(j.node, j.version)
	template.Labels = merged(template.Labels, j.podLabels())
	return &batchv1.Job{
		ObjectMeta: j.ObjectMeta, Status: j.status,
		Spec: batchv1.JobSpec{BackoffLimit: new(int32(0)), Selector: &metav1.LabelSelector{MatchLabels: j.podLabels()}, Template: template},
	}
}

func (j *jobActor) writeStatus() {
	j.changeStatus(controllerManager)
	j.write(j.whole())
}

func (j *jobActor) run() {
	c, n := j.c, j.node
	c.step()
	c.serial++
	p := c.newPod(n, j.version, fmt.Sprint(n.name, "-", c.serial), nodeName(0), &j.object, j.podLabels())
	j.pod, j.status = p, batchv1.JobStatus{Active: 1, StartTime: new(c.timestamp())}
	j.writeStatus()
	c.sleep(second)
	run := p.running()
	p.report(corev1.PodRunning, corev1.ContainerStatus{State: run, Ready: true})

	isOurs := j.version == ours || n.role == backup
	if c.sleep(500 * ms); isOurs {
		c.sleep(n.takes)
	}
	ends := []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete}
	reason, message := "CompletionsReached", "Reached expected number of succeeded pods"
	if isOurs && (n.fate == crashes || n.fate == crashesOnce && j.failures == 0) {
		p.report(corev1.PodFailed, corev1.ContainerStatus{State: p.exited(run, 1)})
		ends = []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed}
		reason, message = "BackoffLimitExceeded", "Job has reached the specified backoff limit"
		j.failures++
		j.status.Failed = 1
	} else {
		p.report(corev1.PodSucceeded, corev1.ContainerStatus{State: p.exited(run, 0)})
		j.status.Succeeded = 1
	}
	j.status.Active = 0
	for _, end := range ends {
		c.step()
		condition := batchv1.JobCondition{Type: end, Status: corev1.ConditionTrue, Reason: reason, Message: message, LastTransitionTime: c.timestamp()}
		j.status.Conditions = append(j.status.Conditions[:len(j.status.Conditions):len(j.status.Conditions)], condition)
		j.writeStatus()
	}
}

func (j *jobActor) hasEnded() bool  { return len(j.status.Conditions) == 2 }
func (j *jobActor) isHealthy() bool { return j.hasEnded() && j.status.Succeeded > 0 }

func (j *jobActor) facts() facts {
	if j.version < ours {
		return 0
	}
	return applied | drained | ready.when(j.status.Succeeded > 0) | settled.when(j.isHealthy()) | coming.when(j.status.Active > 0) |
		lost.when(j.status.Failed > 0) | overtaken.when(j.version == later)
}
