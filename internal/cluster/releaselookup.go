package cluster

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/helm"
	"github.com/kwait/kwait/pkg/target"
)

const maxReleaseNames = 2000

// ReleaseNames gives the names of the Helm releases in a namespace, as far as they can be read.
func ReleaseNames(ctx context.Context, reader client.Reader, namespace string) []string {
	var names []string
	for _, driver := range helm.Drivers() {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(driver.ListKind())
		options := &client.ListOptions{Namespace: namespace, LabelSelector: helm.Selector(""), Limit: maxReleaseNames}
		if reader.List(ctx, &list, options) != nil {
			continue
		}
		for _, record := range list.Items {
			names = append(names, record.Labels[helm.NameLabel])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// NewestRevision looks once for a Helm release. It gives a nil revision if the reader is nil or none can be read.
func NewestRevision(ctx context.Context, reader client.Reader, release target.Target) (helm.Driver, *helm.Revision) {
	release.Revisions = nil
	follower, err := helm.NewFollower(release, true)
	if err != nil || reader == nil {
		return helm.Driver{}, nil
	}
	options := &client.ListOptions{Namespace: release.ID.Namespace, LabelSelector: helm.Selector(release.ID.Name)}
	for _, driver := range helm.Drivers() {
		blank, _ := scheme.Scheme.New(driver.ListKind()) // Both kinds are built in.
		list, _ := blank.(client.ObjectList)
		list.GetObjectKind().SetGroupVersionKind(driver.ListKind())
		if reader.List(ctx, list, options) != nil {
			continue
		}
		history := helm.History{}
		_ = meta.EachListItem(list, func(object runtime.Object) error { // It fails only if this does.
			if stored, isRecord := helm.StoredIn(object.(client.Object)); isRecord {
				history[stored.Revision] = stored
			}
			return nil
		})
		if found, err := follower.Update(ctx, history); err == nil && found.Ours != nil {
			return driver, found.Ours
		}
	}
	return helm.Driver{}, nil
}
