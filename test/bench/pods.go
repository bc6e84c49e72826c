package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/test/cluster"
)

// changeInterval keeps the changes apart, since those that arrive together are assessed together.
const changeInterval = 40 * time.Millisecond

// createPods stands in for the controllers and the kubelet: it gives the fleet's last Deployment ready pods.
func (f *fleet) createPods(ctx context.Context, count int) ([]*corev1.Pod, error) {
	owner, err := f.last(ctx)
	if err != nil {
		return nil, err
	}
	apps := f.cluster.Client.AppsV1()
	owner.Annotations = map[string]string{"deployment.kubernetes.io/revision": "1"}
	owner.Spec.Replicas = new(int32(count))
	if owner, err = apps.Deployments(owner.Namespace).Update(ctx, owner, metav1.UpdateOptions{}); err != nil {
		return nil, err
	}
	template := owner.Spec.Template
	template.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = "abc"
	replicaSet := &appsv1.ReplicaSet{
		ObjectMeta: ownedBy(owner, "Deployment", "abc", template.Labels),
		Spec:       appsv1.ReplicaSetSpec{Replicas: owner.Spec.Replicas, Selector: owner.Spec.Selector, Template: template},
	}
	replicaSet.Annotations = owner.Annotations
	if replicaSet, err = apps.ReplicaSets(owner.Namespace).Create(ctx, replicaSet, metav1.CreateOptions{}); err != nil {
		return nil, err
	}

	pods := make([]*corev1.Pod, count)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i := range pods {
		group.Go(func() error {
			meta := ownedBy(replicaSet, "ReplicaSet", fmt.Sprint(i), template.Labels)
			pod := &corev1.Pod{ObjectMeta: meta, Spec: template.Spec}
			pod.Spec.NodeName = "node-1"
			pod, err := f.cluster.Client.CoreV1().Pods(pod.Namespace).Create(ctx, pod, metav1.CreateOptions{})
			if err == nil {
				pods[i], err = f.setPodReady(ctx, pod, true)
			}
			return err
		})
	}
	return pods, group.Wait()
}

func ownedBy(owner metav1.Object, ownerKind, suffix string, labels map[string]string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name: owner.GetName() + "-" + suffix, Namespace: owner.GetNamespace(), Labels: labels,
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(ownerKind))},
	}
}

func (f *fleet) setPodReady(ctx context.Context, pod *corev1.Pod, ready bool) (*corev1.Pod, error) {
	condition := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if ready {
		condition.Status = corev1.ConditionTrue
	}
	container := pod.Spec.Containers[0]
	pod.Status.Phase = corev1.PodRunning
	pod.Status.Conditions = []corev1.PodCondition{condition}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
		Name: container.Name, Image: container.Image, Ready: ready, Started: new(true),
		State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: pod.CreationTimestamp}},
	}}
	return f.cluster.Client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
}

// measurePodChanges holds the Deployment back while one pod after another turns unready and ready again.
func (s *stage) measurePodChanges(ctx context.Context, run runFunc, changes int) (sample, error) {
	before, err := s.Requests(cluster.MeasuredUser)
	if err != nil {
		return sample{}, err
	}
	result, err := s.holdLastBack(ctx, run, func(ctx context.Context) (err error) {
		if err := s.awaitPodWatch(ctx, len(before)); err != nil {
			return err
		}
		time.Sleep(time.Duration(len(s.podList)) * time.Millisecond) // ample for the tool to read them all
		for change := range changes {
			i, ready := change/2%len(s.podList), change%2 == 1
			if s.podList[i], err = s.fleet.setPodReady(ctx, s.podList[i], ready); err != nil {
				return err
			}
			time.Sleep(changeInterval)
		}
		return nil
	})
	return result, err
}

// awaitPodWatch keeps a tool that does not see the changes from being measured as a cheap one.
func (s *stage) awaitPodWatch(ctx context.Context, earlierRequests int) error {
	return s.Await(ctx, "a watch of the pods", func(context.Context) error {
		requests, err := s.Requests(cluster.MeasuredUser)
		if err != nil {
			return err
		}
		watchesPods := func(r string) bool { return strings.HasPrefix(r, "watch ") && strings.Contains(r, "/pods?") }
		if !slices.ContainsFunc(requests[earlierRequests:], watchesPods) {
			return errors.New("the tool has opened none")
		}
		return nil
	})
}
