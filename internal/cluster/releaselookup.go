package cluster

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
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

// FindReleases lists once the Helm releases that a target stands for, and tells which driver has them. It finds none if
// the reader is nil or no record can be read.
func FindReleases(
	ctx context.Context, reader client.Reader, wanted target.Target,
) (helm.Driver, map[target.ID]*helm.Release) {
	selector := helm.Selector(wanted.ID.Name)
	if wanted.Selector != nil {
		own, _ := labels.ParseToRequirements(wanted.Selector.Labels) // A bad selector is reported by the wait.
		selector = helm.Selector().Add(own...)
	}
	for _, driver := range helm.Drivers() {
		releases := map[target.ID]*helm.Release{}
		for key, history := range listRecords(ctx, reader, driver, wanted.ID.Namespace, selector) {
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
