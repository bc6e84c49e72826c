package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/kwait/kwait/test/cluster"
)

// A fleet is a number of objects, dealt out over namespaces of their own.
type fleet struct {
	cluster    *cluster.Cluster
	kinds      []kind
	size       int
	namespaces []string
}

func newFleet(ctx context.Context, c *cluster.Cluster, kinds []kind, size, namespaces int) (*fleet, error) {
	f := &fleet{cluster: c, kinds: kinds, size: size}
	for _, k := range kinds {
		if err := k.define(ctx, c); err != nil {
			return nil, err
		}
	}
	for range namespaces {
		name, err := c.CreateNamespace(ctx, "bench")
		if err != nil {
			return nil, err
		}
		f.namespaces = append(f.namespaces, name)
	}
	return f, nil
}

func (f *fleet) member(i int) (namespace, name string) {
	return f.namespaces[i%len(f.namespaces)], fmt.Sprintf("web-%05d", i)
}

// kindOf lets the kinds take turns, so that the last member is of the first kind.
func (f *fleet) kindOf(i int) kind { return f.kinds[(f.size-1-i)%len(f.kinds)] }

// manifest lets a Service select the pods of the next member, which is of the kind before its own.
func (f *fleet) manifest(i int) string {
	namespace, name := f.member(i)
	_, backend := f.member(i + 1)
	placeholders := strings.NewReplacer("NAME", name, "SPACE", namespace, "SET", f.namespaces[0], "BACKEND", backend)
	return placeholders.Replace(f.kindOf(i).manifest)
}

// writeManifests saves count members, evenly spaced and the last among them, and returns the path.
func (f *fleet) writeManifests(count int) (string, error) {
	documents := make([]string, count)
	for i := range documents {
		documents[i] = f.manifest((i+1)*f.size/count - 1)
	}
	path := filepath.Join(f.cluster.Dir(), fmt.Sprintf("%s-%d.yaml", f.namespaces[0], count))
	return path, os.WriteFile(path, []byte(strings.Join(documents, "---\n")), 0o600)
}

// listPath is the one request that returns all members of the first kind.
func (f *fleet) listPath() string {
	k := f.kinds[0]
	if len(f.namespaces) > 1 {
		return k.api + "/" + k.plural + "?labelSelector=set%3D" + f.namespaces[0]
	}
	return k.path(f.namespaces[0])
}

// create applies the fleet. With ready, it also stands in for the controllers.
func (f *fleet) create(ctx context.Context, ready bool) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i := range f.size {
		group.Go(func() error {
			namespace, _ := f.member(i)
			if k := f.kindOf(i); k != deployment {
				return post(ctx, f.cluster, k.path(namespace), f.manifest(i)+k.status)
			}
			object := &appsv1.Deployment{}
			if err := yaml.UnmarshalStrict([]byte(f.manifest(i)), object); err != nil {
				return err
			}
			object, err := f.cluster.Client.AppsV1().Deployments(namespace).Create(ctx, object, metav1.CreateOptions{})
			if err != nil || !ready {
				return err
			}
			_, err = f.setReady(ctx, object, true)
			return err
		})
	}
	return group.Wait()
}

func (f *fleet) last(ctx context.Context) (*appsv1.Deployment, error) {
	namespace, name := f.member(f.size - 1)
	return f.cluster.Client.AppsV1().Deployments(namespace).Get(ctx, name, metav1.GetOptions{})
}

func (f *fleet) setReady(ctx context.Context, d *appsv1.Deployment, ready bool) (*appsv1.Deployment, error) {
	now := metav1.Now()
	available := appsv1.DeploymentCondition{
		Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue, LastUpdateTime: now, LastTransitionTime: now,
		Reason: "MinimumReplicasAvailable", Message: "Deployment has minimum availability.",
	}
	progressing := appsv1.DeploymentCondition{
		Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, LastUpdateTime: now, LastTransitionTime: now,
		Reason: "NewReplicaSetAvailable", Message: "The ReplicaSet has successfully progressed.",
	}
	n := *d.Spec.Replicas
	status := appsv1.DeploymentStatus{
		ObservedGeneration: d.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n,
	}
	if !ready {
		status.ReadyReplicas, status.AvailableReplicas, status.UnavailableReplicas = n-1, n-1, 1
		available.Status, available.Reason, available.Message = corev1.ConditionFalse, "MinimumReplicasUnavailable", ""
		progressing.Reason, progressing.Message = "ReplicaSetUpdated", ""
	}
	status.Conditions = []appsv1.DeploymentCondition{available, progressing}
	d.Status = status
	return f.cluster.Client.AppsV1().Deployments(d.Namespace).UpdateStatus(ctx, d, metav1.UpdateOptions{})
}

func (f *fleet) countReady(ctx context.Context) (int, error) {
	options := metav1.ListOptions{LabelSelector: "set=" + f.namespaces[0]}
	list, err := f.cluster.Client.AppsV1().Deployments("").List(ctx, options)
	if err != nil {
		return 0, err
	}
	ready := 0
	for i := range list.Items {
		ready += int(list.Items[i].Status.AvailableReplicas)
	}
	return ready, nil
}

func (f *fleet) awaitReady(ctx context.Context) error {
	return wait.PollUntilContextTimeout(ctx, time.Second, 15*time.Minute, true, func(ctx context.Context) (bool, error) {
		ready, err := f.countReady(ctx)
		return ready == f.size, err
	})
}
