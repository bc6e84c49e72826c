package decode

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/kwait/kwait/pkg/target"
)

// maxNotices bounds what a large input with one fault in every object can print.
const maxNotices = 10

// collector puts the results of the batches together.
type collector struct {
	result  Result
	options *Options
	// index gives an object's place in result.Objects.
	index map[target.ID]int
	// nonEmpty holds the streams in which an object was found.
	nonEmpty map[*Stream]bool
}

func (c *collector) add(b *batch) error {
	for _, notice := range b.notices {
		c.addNotice(notice)
	}
	for _, object := range b.objects {
		c.addObject(object)
	}
	for _, stream := range b.nonEmpty {
		c.nonEmpty[stream] = true
	}
	c.result.Total += b.total
	if c.result.Total > maxObjects {
		return tooManyObjects(b.end)
	}
	if left := c.options.Allowance; left != nil {
		left.Objects, left.Values = left.Objects-b.total, left.Values-b.values
		if left.Objects < 0 || left.Values < 0 {
			return ErrAllowance
		}
	}
	return b.err
}

func (c *collector) addNotice(notice string) {
	if len(c.result.Notices) < maxNotices && !slices.Contains(c.result.Notices, notice) {
		c.result.Notices = append(c.result.Notices, notice)
	}
}

// addObject merges repeats. A copy that is skipped, or may be, never hides one that must be waited for.
// Otherwise the last counts, because that is the one that kubectl apply leaves in the cluster.
func (c *collector) addObject(object Object) {
	at, repeated := c.index[object.ID]
	if !repeated || c.options.Whole || object.ID.Name == "" {
		c.index[object.ID] = len(c.result.Objects)
		c.result.Objects = append(c.result.Objects, object)
		return
	}
	earlier := &c.result.Objects[at]
	wasHook, isHook := earlier.Manifest.HelmHook, object.Manifest.HelmHook
	switch {
	case object.Skip != "":
	case earlier.Skip != "", earlier.SkipIfAbsent != "" && object.SkipIfAbsent == "":
		*earlier = object
	case isHook && earlier.SkipIfAbsent == "": // Helm runs the hook before or after it writes the ordinary object.
	case isHook && wasHook:
		mergeHooks(earlier, object)
	case !reflect.DeepEqual(earlier.Manifest, object.Manifest), !slices.Equal(earlier.Goal.For, object.Goal.For):
		c.addNotice(fmt.Sprintf("%s differs between %s and %s; the last one counts",
			object.ID, earlier.Source, object.Source))
		if earlier.SkipIfAbsent == "" {
			object.SkipIfAbsent, object.InstallHook = "", false
		}
		*earlier = object
	}
	earlier.Manifest.HelmHook = wasHook || isHook
}

func (c *collector) finish(streams []Stream) *Result {
	for i := range streams {
		if !c.nonEmpty[&streams[i]] {
			c.result.Empty = append(c.result.Empty, streams[i].Name)
		}
	}
	keepLoneHooks(c.result.Objects)
	result := c.result // A copy, so that the index can be freed.
	return &result
}
