package parent

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// Object is an object that may be beneath an operator's resource.
type Object struct {
	ID     target.ID
	UID    types.UID
	Owners []Owner

	// Verdict is nil for an object that only leads to others. The fields after it are then not set either.
	Verdict                             *status.Verdict
	Labels                              labels.Set
	Created, SpecWritten, StatusWritten time.Time
	Deleting                            bool
}

// Owner is an owner reference.
type Owner struct {
	Kind schema.GroupKind
	Name string
	UID  types.UID
}

// OwnersOf gives the owners through which an object may be beneath a custom resource. A pod's ReplicaSet may be an
// operator's. The pods of other built-in kinds are found by their own workloads.
func OwnersOf(kind schema.GroupKind, object metav1.Object) []Owner {
	var owners []Owner
	for _, reference := range object.GetOwnerReferences() {
		owner := schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind).GroupKind()
		if !kinds.IsBuiltInGroup(owner.Group) || kind == podKind && owner == replicaSetKind {
			owners = append(owners, Owner{owner, reference.Name, reference.UID})
		}
	}
	return owners
}

// Index ties together the objects of one namespace by their owners. The zero value is ready for use.
type Index struct {
	// owned is sorted by kind and name.
	owned map[types.UID][]*Object
	byUID map[types.UID]*Object
	// OwnerKinds are the custom kinds that have been seen as owners. Any of them may lie between a resource and its
	// workloads.
	OwnerKinds []schema.GroupKind
}

func compareObjects(a, b *Object) int {
	return cmp.Or(cmp.Compare(a.ID.GroupKind.Kind, b.ID.GroupKind.Kind), cmp.Compare(a.ID.Name, b.ID.Name))
}

// Add takes an object of which the index has no other version.
func (x *Index) Add(object *Object) {
	if x.owned == nil {
		x.owned, x.byUID = map[types.UID][]*Object{}, map[types.UID]*Object{}
	}
	x.byUID[object.UID] = object
	for _, owner := range object.Owners {
		i, _ := slices.BinarySearchFunc(x.owned[owner.UID], object, compareObjects)
		x.owned[owner.UID] = slices.Insert(x.owned[owner.UID], i, object)
		if !kinds.IsBuiltInGroup(owner.Kind.Group) && !slices.Contains(x.OwnerKinds, owner.Kind) {
			x.OwnerKinds = append(x.OwnerKinds, owner.Kind)
		}
	}
}

// Remove takes an object that was added.
func (x *Index) Remove(object *Object) {
	if x.byUID[object.UID] == object {
		delete(x.byUID, object.UID)
	}
	for _, owner := range object.Owners {
		x.owned[owner.UID] = slices.DeleteFunc(x.owned[owner.UID], func(other *Object) bool { return other == object })
		if len(x.owned[owner.UID]) == 0 {
			delete(x.owned, owner.UID)
		}
	}
}

// Descendants gives all that is beneath an object, with those further down later.
func (x *Index) Descendants(of types.UID) []*Object {
	if len(x.owned[of]) == 0 {
		return nil
	}
	var found []*Object
	visited := map[types.UID]bool{of: true}
	for i := 0; ; i++ {
		for _, object := range x.owned[of] {
			if !visited[object.UID] {
				visited[object.UID], found = true, append(found, object)
			}
		}
		if i == len(found) {
			return found
		}
		of = found[i].UID
	}
}

// Ancestors gives all the owners that are above an object, as far as the index knows them.
func (x *Index) Ancestors(of *Object) []Owner {
	found := slices.Clone(of.Owners)
	for i := 0; i < len(found); i++ {
		if above := x.byUID[found[i].UID]; above != nil {
			for _, owner := range above.Owners {
				if !slices.Contains(found, owner) {
					found = append(found, owner)
				}
			}
		}
	}
	return found
}
