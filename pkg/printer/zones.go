package printer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

const maxZones = 12

// zones counts the Nodes of each topology zone.
type zones map[zoneID]zone

type zoneID struct{ context, name string }

type zone struct {
	zoneID
	current, total int
}

func (z zones) add(r *resolver.ResourceResult, change int) {
	id := r.ResourceIdentifier
	if id.GroupKind != (schema.GroupKind{Kind: "Node"}) || id.Name == "" {
		return
	}
	key := zoneID{id.Context, r.Zone}
	counts := z[key]
	counts.zoneID = key
	counts.total += change
	if r.Status == status.Current {
		counts.current += change
	}
	z[key] = counts
	if counts.total == 0 {
		delete(z, key)
	}
}

// worstFirst returns the zones, those with the smallest share of ready Nodes first. It returns none if no Node has a
// zone.
func (z zones) worstFirst() []zone {
	all := slices.SortedFunc(maps.Values(z), func(a, b zone) int {
		return cmp.Or(
			cmp.Compare(a.current*b.total, b.current*a.total), cmp.Compare(a.context, b.context), cmp.Compare(a.name, b.name))
	})
	if !slices.ContainsFunc(all, func(z zone) bool { return z.name != "" }) {
		return nil
	}
	return all
}

// status returns Failed for a zone with no ready Node, so that it stands out.
func (z zone) status() status.Status {
	switch z.current {
	case z.total:
		return status.Current
	case 0:
		return status.Failed
	default:
		return status.InProgress
	}
}

func (z zone) describe(goalAdjective string) string {
	name := "zone " + z.name
	if z.name == "" {
		name = "no zone"
	}
	name += resolver.ResourceIdentifier{Context: z.context}.String()
	nodes := text.Count(z.total, "node")
	return safe(fmt.Sprintf("%s %s: %d of %s %s", mark(z.status()), name, z.current, nodes, goalAdjective))
}
