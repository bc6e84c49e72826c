package revision

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/jsonview"
	"github.com/kwait/kwait/pkg/target"
)

// placedImage is a container's image, with the field that holds it.
type placedImage struct {
	target.Image
	field fieldPath
}

// imagesOf gives the images of a Pod or of a pod template, init containers first. A container with a blank image, which
// something else is to fill in, is left out.
func imagesOf(kind schema.GroupKind, content any) []placedImage {
	var images []placedImage
	spec := jsonview.Of(content).Get(podSpecPath(kind)...)
	for _, list := range []string{"initContainers", "containers"} {
		for i, container := range spec.Get(list).Items() {
			name, image := container.Get("name").Text(), container.Get("image")
			if image.IsString() && strings.TrimSpace(image.Text()) != "" {
				field := append(pathOf(podSpecPath(kind)...),
					step{key: list}, step{index: i, name: name}, step{key: "image"})
				images = append(images, placedImage{target.Image{Container: name, Reference: image.Text()}, field})
			}
		}
	}
	return images
}

// compareImages gives the first image that differs. If a difference can be put down to admission, the result has that
// as its Assumption instead.
func compareImages(wanted []target.Image, live *liveObject, strict bool) (result Result) {
	if len(wanted) == 0 {
		return Result{}
	}
	images := imagesOf(live.kind, live.object)
	for _, want := range wanted {
		got, likeness := closest(want, images)
		if likeness == same {
			continue
		}
		container := "a container"
		if want.Container != "" {
			container = "container " + want.Container
		}
		if got.field == nil {
			absent := container + " with image " + want.Reference
			return Result{ImagesDiffer: true, Message: absent + " is in the manifest, but not yet in the cluster"}
		}
		both := fmt.Sprintf("%s has image %s, but the manifest says %s", container, got.Reference, want.Reference)
		excuse := excuseImage(want, got.field, likeness, live)
		if excuse == "" || strict {
			result = Result{ImagesDiffer: true, Message: both}
			if likeness != different {
				result.Field = live.describe(got.field)
			}
			return result
		}
		result.Assumption = cmp.Or(result.Assumption, both+"; "+excuse)
	}
	return result
}

// excuseImage says what admission must have done to the wanted image, or gives "" if that cannot be assumed.
func excuseImage(want target.Image, field fieldPath, likeness likeness, live *liveObject) string {
	if record := live.lastApplied(); record != nil {
		if _, recorded := closest(want, imagesOf(live.kind, record)); recorded != same {
			return ""
		}
	}
	applier := live.applier()
	switch {
	case likeness == moved:
		return "taken to be a mirror of it"
	case applier == "":
		return ""
	case likeness == untagged && len(live.laterWriters(field)) == 0:
		return "taken to be the digest of that tag, which " + applier + " last applied"
	case likeness == renamed && live.isRewritten(field):
		return "taken to be what admission made of that image, which " + applier + " last applied"
	default:
		return ""
	}
}

// closest gives the live image of the wanted container. If the wanted container has no name, it gives the most similar
// image of any container.
func closest(want target.Image, images []placedImage) (found placedImage, best likeness) {
	for _, got := range images {
		if want.Container != "" && !sameText(want.Container, got.Container) {
			continue
		}
		if l := compareReferences(want.Reference, got.Reference); found.field == nil || l > best {
			found, best = got, l
		}
	}
	return found, best
}
