package cluster

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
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
		options := &client.ListOptions{Namespace: namespace, LabelSelector: helm.Selector(), Limit: maxReleaseNames}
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

// FindReleases looks once for the Helm releases that a target stands for, and tells which driver has them. It finds
// none if the reader is nil or no record can be read.
func FindReleases(ctx context.Context, reader client.Reader, wanted target.Target) (helm.Driver, map[target.ID]*helm.Release) {
	options := &client.ListOptions{Namespace: wanted.ID.Namespace, LabelSelector: helm.Selector(wanted.ID.Name)}
	if wanted.Selector != nil {
		own, _ := labels.ParseToRequirements(wanted.Selector.Labels) // A bad selector is reported by the wait.
		options.LabelSelector = helm.Selector().Add(own...)
	}
	for _, driver := range helm.Drivers() {
		blank, _ := scheme.Scheme.New(driver.ListKind()) // Both kinds are built in.
		list, _ := blank.(client.ObjectList)
		list.GetObjectKind().SetGroupVersionKind(driver.ListKind())
		if reader == nil || reader.List(ctx, list, options) != nil {
			continue
		}
		histories := helm.Histories{}
		_ = meta.EachListItem(list, func(object runtime.Object) error { // It fails only if this does.
			if stored, isRecord := helm.StoredIn(object.(client.Object)); isRecord {
				histories.Put(stored)
			}
			return nil
		})
		releases := map[target.ID]*helm.Release{}
		for key, history := range histories {
			one := wanted
			one.ID.Namespace, one.ID.Name, one.Revisions = key.Namespace, key.Name, nil
			if follower, err := helm.NewFollower(one, true); err == nil {
				if found, err := follower.Update(ctx, history); err == nil && found.Ours != nil {
					releases[one.ID] = found
				}
			}
		}
		if len(releases) > 0 {
			return driver, releases
		}
	}
	return helm.Drivers()[0], nil
}
