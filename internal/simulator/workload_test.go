package simulator

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	controllerManager  = "kube-controller-manager"
	revisionAnnotation = "deployment.kubernetes.io/revision"
	progressDeadline   = 10 * time.Minute
)

// workload is a Deployment, a StatefulSet or a DaemonSet, and its controller.
type workload struct {
	object
	node    *node
	version version
	pods    []*pod
	// revisions are its ReplicaSets or ControllerRevisions, and current the one that the controller is rolling to.
	revisions map[version]*revision
	current   *revision
	status    workloadStatus
	isDirty   bool
	// wasRemoved holds from its deletion until it is made anew.
	wasRemoved bool
}

type revision struct {
	object
	version version
	number  int
	// generation is the one at which the workload took it.
	generation int64
}

type workloadStatus struct {
	observedGeneration        int64
	total, updated, available int32
	revision, lastCompleted   string
	availableSince, progress  metav1.Time
	isAvailable, isOverdue    bool
}

func newWorkload(c *cluster, n *node) *workload {
	w := &workload{object: c.newObject(n.kind, n.namespace, n.name), node: n}
	c.spawn(w.control)
	return w
}

func (w *workload) apply(v version, by applier) {
	v = w.c.content(w.node, v)
	if w.exists() && v == w.version {
		return
	}
	if !w.exists() {
		w.revisions, w.current, w.status, w.wasRemoved = map[version]*revision{}, nil, workloadStatus{}, false
	}
	w.version, w.isDirty = v, true
	w.changeSpec(by)
	w.Labels = merged(w.Labels, w.selector().MatchLabels)
	if w.node.skipped {
		w.Annotations = merged(w.Annotations, map[string]string{"kwait/skip": "true"})
	}
	if w.kind == daemonSet {
		w.Annotations = merged(w.Annotations, map[string]string{appsv1.DeprecatedTemplateGeneration: fmt.Sprint(w.Generation)})
	}
	w.write(w.whole())
}

// delete also does the garbage collector's work.
func (w *workload) delete() {
	w.wasRemoved = true
	w.remove(w.whole())
	for v := old; v <= later; v++ {
		if r := w.revisions[v]; r != nil {
			r.remove(w.wholeRevision(r))
		}
	}
	for _, p := range w.pods {
		if p.isActive() {
			p.delete()
		}
	}
}

func (w *workload) selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": w.Name}}
}

func (w *workload) whole() client.Object {
	n, s, template := w.node, &w.status, podTemplate(w.node, w.version)
	switch w.kind {
	case statefulSet:
		return &appsv1.StatefulSet{
			ObjectMeta: w.ObjectMeta,
			Spec: appsv1.StatefulSetSpec{
				Replicas: &n.replicas, Selector: w.selector(), Template: template, PodManagementPolicy: appsv1.ParallelPodManagement,
				UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: appsv1.RollingUpdateStatefulSetStrategyType},
			},
			Status: appsv1.StatefulSetStatus{
				ObservedGeneration: s.observedGeneration, Replicas: s.total, UpdatedReplicas: s.updated, ReadyReplicas: s.available,
				AvailableReplicas: s.available, UpdateRevision: s.revision, CurrentRevision: s.lastCompleted,
			},
		}
	case daemonSet:
		set := &appsv1.DaemonSet{
			ObjectMeta: w.ObjectMeta,
			Spec: appsv1.DaemonSetSpec{
				Selector: w.selector(), Template: template, UpdateStrategy: appsv1.DaemonSetUpdateStrategy{Type: appsv1.RollingUpdateDaemonSetStrategyType},
			},
		}
		if s.observedGeneration > 0 {
			set.Status = appsv1.DaemonSetStatus{
				ObservedGeneration: s.observedGeneration, DesiredNumberScheduled: n.replicas, CurrentNumberScheduled: s.total,
				UpdatedNumberScheduled: s.updated, NumberReady: s.available, NumberAvailable: s.available, NumberUnavailable: n.replicas - s.available,
			}
		}
		return set
	default:
		return &appsv1.Deployment{
			ObjectMeta: w.ObjectMeta,
			Spec:       appsv1.DeploymentSpec{Replicas: &n.replicas, Selector: w.selector(), Template: template},
			Status: appsv1.DeploymentStatus{
				ObservedGeneration: s.observedGeneration, Replicas: s.total, UpdatedReplicas: s.updated, ReadyReplicas: s.available,
				AvailableReplicas: s.available, UnavailableReplicas: max(s.total, n.replicas) - s.available, Conditions: w.conditions(),
			},
		}
	}
}

func (w *workload) conditions() []appsv1.DeploymentCondition {
	s := &w.status
	if s.observedGeneration == 0 {
		return nil
	}
	available := appsv1.DeploymentCondition{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionFalse, LastTransitionTime: s.availableSince}
	if s.isAvailable {
		available.Status = corev1.ConditionTrue
	}
	progressing := appsv1.DeploymentCondition{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "ReplicaSetUpdated", LastUpdateTime: s.progress}
	if s.lastCompleted == s.revision {
		progressing.Reason = "NewReplicaSetAvailable"
	} else if s.isOverdue {
		progressing.Status, progressing.Reason = corev1.ConditionFalse, "ProgressDeadlineExceeded"
	}
	return []appsv1.DeploymentCondition{available, progressing}
}

func (w *workload) wholeRevision(r *revision) client.Object {
	if w.kind != deployment {
		return &appsv1.ControllerRevision{ObjectMeta: r.ObjectMeta, Revision: int64(r.number)}
	}
	template := podTemplate(w.node, r.version)
	template.Labels = r.Labels
	return &appsv1.ReplicaSet{ObjectMeta: r.ObjectMeta, Spec: appsv1.ReplicaSetSpec{Selector: &metav1.LabelSelector{MatchLabels: r.Labels}, Template: template}}
}

// control reports what it finds before it acts on it, as the recordings show.
func (w *workload) control() {
	for c := w.c; ; {
		limit := forever
		if s := &w.status; w.kind == deployment && s.lastCompleted != s.revision && !s.isOverdue && w.exists() {
			limit = s.progress.Add(progressDeadline).Sub(c.deployed) - c.now
		}
		isOverdue := !c.within(limit, func() bool { return w.isDirty })
		c.step()
		w.isDirty, w.pods = false, slices.DeleteFunc(w.pods, func(p *pod) bool { return !p.exists() })
		if !w.exists() {
			continue
		}
		if w.current == nil || w.current.version != w.version {
			w.takeRevision()
		}
		w.writeStatus(isOverdue)
		if w.kind == deployment {
			w.surge()
		} else {
			w.replaceInPlace()
		}
	}
}

func (w *workload) takeRevision() {
	r, annotations := w.revisions[w.version], map[string]string{}
	hash := fmt.Sprint("h", w.version)
	if r == nil {
		kind, label := "ControllerRevision", appsv1.ControllerRevisionHashLabelKey
		if w.kind == deployment {
			kind, label = "ReplicaSet", appsv1.DefaultDeploymentUniqueLabelKey
		}
		r = &revision{object: w.c.newObject(kind, w.Namespace, w.Name+"-"+hash), version: w.version}
		r.Labels = map[string]string{"app": w.Name, label: hash}
	} else {
		annotations[revisionAnnotation+"-history"] = strconv.Itoa(r.number)
	}
	if r.number, r.generation = 1, w.Generation; w.current != nil {
		r.number = w.current.number + 1
	}
	w.revisions[w.version], w.current = r, r
	if w.kind == deployment {
		annotations[revisionAnnotation] = strconv.Itoa(r.number)
		r.Annotations = merged(r.Annotations, annotations)
		w.Annotations = merged(w.Annotations, map[string]string{revisionAnnotation: annotations[revisionAnnotation]})
	}
	r.changeSpec(applier{manager: controllerManager, owner: &w.object})
	r.write(w.wholeRevision(r))
}

func (w *workload) count(test func(*pod) bool) (n int32) {
	for _, p := range w.pods {
		if p.exists() && test(p) {
			n++
		}
	}
	return n
}

func (w *workload) isUpdated(p *pod) bool { return p.isActive() && p.version == w.version }
func isAvailable(p *pod) bool             { return p.isActive() && p.isReady }

func (w *workload) writeStatus(isOverdue bool) {
	before, s, wanted := w.status, &w.status, w.node.replicas
	s.observedGeneration, s.revision = w.Generation, w.current.Name
	s.total, s.updated, s.available = w.count((*pod).isActive), w.count(w.isUpdated), w.count(isAvailable)
	if w.kind == statefulSet { // It counts the pods that are shutting down too.
		s.total = w.count((*pod).exists)
	}
	if s.isAvailable = s.available >= wanted; s.isAvailable != before.isAvailable || before.observedGeneration == 0 {
		s.availableSince = w.c.timestamp()
	}
	hasProgressed := s.revision != before.revision || s.updated > before.updated || s.available > before.available || s.total < before.total
	if s.isOverdue = s.isOverdue || isOverdue; hasProgressed && s.lastCompleted != s.revision {
		s.progress, s.isOverdue = w.c.timestamp(), false
	}
	if w.isHealthy() {
		s.lastCompleted = s.revision
	}
	if *s != before {
		w.changeStatus(controllerManager)
		w.write(w.whole())
	}
}

// surge is a rolling update with a maxSurge of 1 and a maxUnavailable of 0, which the defaults come to for few replicas.
func (w *workload) surge() {
	wanted := w.node.replicas
	for w.count(w.isUpdated) < wanted && w.count((*pod).isActive) <= wanted {
		w.c.serial++
		w.addPod(fmt.Sprint(w.current.Name, "-", w.c.serial), 0, &w.current.object, w.current.Labels)
	}
	unready := w.count(func(p *pod) bool { return w.isUpdated(p) && !p.isReady })
	for _, p := range w.pods {
		if p.isActive() && !w.isUpdated(p) && w.count((*pod).isActive)-unready > wanted && (!p.isReady || w.count(isAvailable) > wanted) {
			p.delete()
		}
	}
}

// replaceInPlace deletes one old pod at a time, and makes the new one once that is gone.
func (w *workload) replaceInPlace() {
	for i := w.node.replicas - 1; i >= 0; i-- {
		place := slices.IndexFunc(w.pods, func(p *pod) bool { return p.spec.NodeName == nodeName(i) })
		if place >= 0 {
			continue
		}
		name, labels := fmt.Sprint(w.Name, "-", i), map[string]string{appsv1.ControllerRevisionHashLabelKey: w.current.Name}
		if w.kind == daemonSet {
			w.c.serial++
			name, labels = fmt.Sprint(w.Name, "-", w.c.serial), merged(w.current.Labels, map[string]string{"pod-template-generation": fmt.Sprint(w.current.generation)})
		}
		w.addPod(name, i, &w.object, labels)
	}
	if w.count(func(p *pod) bool { return !p.isActive() || w.isUpdated(p) && !p.isReady }) > 0 {
		return
	}
	if i := slices.IndexFunc(w.pods, func(p *pod) bool { return !w.isUpdated(p) }); i >= 0 {
		w.pods[i].delete()
	}
}

func nodeName(i int32) string { return fmt.Sprint("node-", i+1) }

func (w *workload) addPod(name string, node int32, owner *object, labels map[string]string) {
	p := w.c.newPod(w.node, w.version, name, nodeName(node), owner, labels)
	p.onChange, p.kubelet = func() { w.isDirty = true }, w.c.spawn(p.keepRunning)
	w.pods, w.isDirty = append(w.pods, p), true
}

func (w *workload) isHealthy() bool {
	s, wanted := &w.status, w.node.replicas
	return w.exists() && s.observedGeneration == w.Generation && s.total == wanted && s.updated == wanted && s.available == wanted
}

func (w *workload) facts() facts {
	wanted := w.c.content(w.node, ours)
	isOurs := w.exists() && w.version == wanted
	isWorking := w.exists() && w.count(func(p *pod) bool { return w.isUpdated(p) && p.isReady && p.works }) == w.node.replicas
	isReady := isOurs && isWorking
	isBroken := isOurs && w.count(func(p *pod) bool { return w.isUpdated(p) && p.isBroken }) > 0
	// One that has restarted is not simply on its way.
	hasCrashed := w.count(func(p *pod) bool { return w.isUpdated(p) && p.hasFailed }) > 0
	return applied.when(isOurs || w.wasRemoved) | ready.when(isReady) | settled.when(isReady && w.isHealthy()) |
		drained.when(w.count(func(p *pod) bool { return p.version != wanted }) == 0) |
		coming.when(isOurs && !isReady && !hasCrashed && !isBroken) | broken.when(isBroken) | lost.when(isBroken && w.node.fate == invalidImage) |
		overtaken.when(w.version == later) | working.when(isWorking) | removed.when(w.wasRemoved) |
		seemsReady.when(isOurs && w.count(func(p *pod) bool { return w.isUpdated(p) && p.isReady }) > 0)
}
