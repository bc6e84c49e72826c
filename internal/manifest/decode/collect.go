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
	result      Result
	keepRepeats bool
	// index gives an object's place in result.Objects.
	index map[target.ID]int
	// nonEmpty holds the streams in which an object was found.
	nonEmpty map[*Stream]bool
}

func newCollector(keepRepeats bool) *collector {
	return &collector{keepRepeats: keepRepeats, index: map[target.ID]int{}, nonEmpty: map[*Stream]bool{}}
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
		return tooManyObjects(b.lastSource)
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
	if !repeated || c.keepRepeats || object.ID.Name == "" {
		c.index[object.ID] = len(c.result.Objects)
		c.result.Objects = append(c.result.Objects, object)
		return
	}
	earlier := &c.result.Objects[at]
	switch {
	case object.Skip != "":
	case earlier.Skip != "", earlier.SkipIfAbsent != "" && object.SkipIfAbsent == "":
		*earlier = object
	case !reflect.DeepEqual(earlier.Manifest, object.Manifest), !slices.Equal(earlier.Goal.For, object.Goal.For):
		c.addNotice(fmt.Sprintf("%s differs between %s and %s; the last one counts",
			object.ID, earlier.Source, object.Source))
		if earlier.SkipIfAbsent == "" {
			object.SkipIfAbsent, object.InstallHook = "", false
		}
		*earlier = object
	}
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
