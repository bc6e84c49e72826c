package helm

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/manifest/decode"
)

// Contents is what one revision of a release consists of.
type Contents struct {
	Revision     int
	ChartVersion string
	// Objects have their Content.
	Objects []decode.Object
}

// EverySelector selects all the records of a release, the superseded ones too.
func EverySelector(name string) labels.Selector {
	return labels.SelectorFromValidatedSet(labels.Set{"owner": "helm", NameLabel: name})
}

// LastDeployedBefore gives the newest record that is older than the revision and was ever deployed, or nil.
func (h History) LastDeployedBefore(revision int) *Stored {
	var last *Stored
	for _, stored := range h {
		wasDeployed := stored.status == Deployed || stored.status == Superseded
		if wasDeployed && stored.Revision < revision && (last == nil || stored.Revision > last.Revision) {
			last = stored
		}
	}
	return last
}

// Contents unpacks a record with its whole objects.
func (s *Stored) Contents(ctx context.Context) (*Contents, error) {
	unpacked, err := unpack(s.packed)
	if err != nil {
		return nil, err
	}
	decoded, err := decode.Rendered(ctx, s.name, unpacked.Manifest, decode.Options{
		Namespace: cmp.Or(unpacked.Namespace, s.Release.Namespace), Whole: true,
		Allowance: &decode.Allowance{Objects: maxObjects, Values: maxValues},
	})
	if err != nil {
		return nil, err
	}
	return &Contents{Revision: s.Revision, ChartVersion: unpacked.Chart.Metadata.Version, Objects: decoded.Objects}, nil
}
