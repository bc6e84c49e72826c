package helm

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"
)

// NameLabel has the release's name on each of its records.
const NameLabel = "name"

// Driver is a kind in which Helm can keep its records.
type Driver struct {
	Kind     schema.GroupVersionKind
	Resource string
}

// ListKind gives the kind of a list of its records.
func (d Driver) ListKind() schema.GroupVersionKind {
	return d.Kind.GroupVersion().WithKind(d.Kind.Kind + "List")
}

// Drivers gives Helm's default first.
func Drivers() []Driver {
	return []Driver{
		{corev1.SchemeGroupVersion.WithKind("Secret"), "secrets"},
		{corev1.SchemeGroupVersion.WithKind("ConfigMap"), "configmaps"},
	}
}

// A selector with more names than this would make a long URL and save little.
const maxSelectedNames = 50

// Selector selects the records of some releases, or with no names those of all. It leaves out the superseded records,
// which are most of them: the record of a later revision shows as well that a revision was superseded.
func Selector(names ...string) labels.Selector {
	current, _ := labels.NewRequirement("status", selection.NotEquals, []string{string(Superseded)}) // It is valid.
	selector := labels.SelectorFromValidatedSet(labels.Set{"owner": "helm"}).Add(*current)
	if named, err := labels.NewRequirement(NameLabel, selection.In, names); err == nil && len(names) <= maxSelectedNames {
		return selector.Add(*named)
	}
	return selector
}

// Stored is a record that has not been unpacked.
type Stored struct {
	Release  types.NamespacedName
	Revision int
	Created  metav1.Time

	name            string
	uid             types.UID
	resourceVersion string
	status          Status
	packed          []byte
}

// StoredIn gives the record in a Secret or a ConfigMap, and false if the object is not one of Helm's.
func StoredIn(object metav1.Object) (*Stored, bool) {
	labels := object.GetLabels()
	revision, err := strconv.Atoi(labels["version"])
	stored := &Stored{
		Release:  types.NamespacedName{Namespace: object.GetNamespace(), Name: labels[NameLabel]},
		Revision: revision, Created: object.GetCreationTimestamp(), status: Status(labels["status"]),
		uid: object.GetUID(), resourceVersion: object.GetResourceVersion(),
	}
	switch object := object.(type) {
	case *corev1.Secret:
		stored.name, stored.packed = "secret/"+object.Name, object.Data["release"]
	case *corev1.ConfigMap:
		stored.name, stored.packed = "configmap/"+object.Name, []byte(object.Data["release"])
	}
	return stored, err == nil && revision > 0
}

// History is the records of one release in one driver, by revision.
type History map[int]*Stored

// Newest gives nil if there are none.
func (h History) Newest() *Stored {
	var newest *Stored
	for _, stored := range h {
		if newest == nil || stored.Revision > newest.Revision {
			newest = stored
		}
	}
	return newest
}

// Histories is the records in one driver, by release.
type Histories map[types.NamespacedName]History

// Put adds or updates a record.
func (h Histories) Put(stored *Stored) {
	if h[stored.Release] == nil {
		h[stored.Release] = History{}
	}
	h[stored.Release][stored.Revision] = stored
}
