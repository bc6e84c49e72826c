package printer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

const (
	// Fewer objects than minFolded keep a line each.
	minFolded      = 4
	maxFoldedKinds = 5
)

// isFoldable reports whether all there is to say of an object is that it exists, or that it is gone.
func isFoldable(r *resolver.ResourceResult) bool {
	if r.Status != status.Current || r.Removed || r.Warning != "" || isSelector(r) {
		return false
	}
	return r.Basis == status.BasisExists || r.Reason == reason.Deleted && r.Message == "deleted"
}

// fold counts foldable objects, to tell of them in one line. The zero value is empty.
type fold struct {
	total, deleted    int
	byKind, byContext map[string]int
}

func (f *fold) add(r *resolver.ResourceResult, change int) {
	if f.byKind == nil {
		f.byKind, f.byContext = map[string]int{}, map[string]int{}
	}
	addCount(f.byKind, r.ResourceIdentifier.GroupKind.Kind, change)
	if context := r.ResourceIdentifier.Context; context != "" {
		addCount(f.byContext, context, change)
	}
	f.total += change
	if r.Reason == reason.Deleted {
		f.deleted += change
	}
}

// foldMany splits results into those that keep a line of their own, and a fold that is empty unless there are many.
func foldMany(results []*resolver.ResourceResult) (kept []*resolver.ResourceResult, folded fold) {
	for _, r := range results {
		if isFoldable(r) {
			folded.add(r, +1)
		} else {
			kept = append(kept, r)
		}
	}
	if folded.total < minFolded {
		return results, fold{}
	}
	return kept, folded
}

// String returns "40 objects exist: configmap (33), secret (7)", as safe text.
func (f *fold) String() string { return text.Join(f.headline(), f.kinds()) }

func (f *fold) headline() string {
	switch f.deleted {
	case 0:
		return fmt.Sprintf("%d objects exist", f.total)
	case f.total:
		return fmt.Sprintf("%d objects are deleted", f.total)
	default:
		return fmt.Sprintf("%d objects exist or are deleted, as wanted", f.total)
	}
}

func (f *fold) kinds() string {
	kinds := slices.SortedFunc(maps.Keys(f.byKind), func(a, b string) int {
		return cmp.Or(cmp.Compare(f.byKind[b], f.byKind[a]), cmp.Compare(a, b))
	})
	shown, more := first(kinds, maxFoldedKinds)
	withCount := func(kind string) string { return fmt.Sprintf("%s (%d)", strings.ToLower(kind), f.byKind[kind]) }
	list := strings.Join(convert(shown, withCount), ", ")
	if more > 0 {
		list += " and " + text.Count(more, "more kind")
	}
	return safe(text.JoinWith(", in ", list, text.List(slices.Collect(maps.Keys(f.byContext)))))
}
