package decode

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kwait/kwait/internal/revision"
	"github.com/kwait/kwait/pkg/target"
)

// expectations keeps the parts of a manifest that bear on the verdict. Content is the whole object as kubectl
// would send it, and is dropped afterwards.
func (d decoder) expectations(content *unstructured.Unstructured) *target.Manifest {
	checks := revision.Checks{Images: d.options.CheckImages, Config: d.options.CheckConfig, Match: d.options.Match}
	return revision.NewManifest(content, checks)
}
