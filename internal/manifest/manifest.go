// Package manifest reads files, directories, streams, URLs and kustomizations
// into targets that know their file and line.
//
// A document that is dropped would be a false pass, so every document becomes
// targets or an error, unless it provably holds nothing.
//
// One goroutine cuts the input into documents (split.go). A worker on each core
// turns a document into a tree of just the fields that matter (node.go), and
// the tree into targets (object.go). Results are put together in input order.
package manifest

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/pkg/target"
)

const (
	maxDocumentBytes = 16 << 20
	maxInputBytes    = 1 << 30
	maxObjects       = 200_000
)

// Options says what to read, and what to make of it.
type Options struct {
	// Filenames are files, globs, directories, URLs, or "-" for Stdin.
	Filenames []string
	Recursive bool
	// Kustomizations are directories to build. They come after Filenames.
	Kustomizations []string
	Stdin          io.Reader

	// Namespace is for objects that name none.
	Namespace string
	// Selector, when set, leaves out the objects whose labels do not match.
	Selector labels.Selector
	// Goal is for objects with no kwait/for annotation.
	Goal        target.Goal
	CheckImages bool
	// Match holds the label and annotation keys whose values the live objects must carry.
	Match []string
	// Skip, when set, gives the reason to skip an object that has no usable name, or "".
	Skip func(target.ID) string
	// Whole keeps each object's Content, and keeps objects that repeat.
	Whole bool
}

// Input is what was read.
type Input struct {
	// Objects are in input order. There is at least one.
	Objects []Object
	Notices []string
}

// Object is one object of the input.
type Object struct {
	target.Target
	// Content is set with Options.Whole.
	Content *unstructured.Unstructured
}

// Read reads all of the input. When ctx ends it returns at once with the
// cause, even if a read of Stdin is stuck.
func Read(ctx context.Context, options Options) (*Input, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	gathered := collector{options: options, index: map[target.ID]int{}, filled: map[string]bool{}}
	batches := startPipeline(ctx, options)
	for {
		next, err := nextBatch(ctx, batches)
		if err != nil {
			return nil, err
		}
		if next == nil {
			return gathered.finish()
		}
		if err := gathered.add(next); err != nil {
			return nil, err
		}
	}
}

// collector puts the results of the batches together.
type collector struct {
	options Options
	input   Input
	index   map[target.ID]int
	// seen counts the objects before any is filtered out or merged.
	seen   int
	opened []string
	filled map[string]bool
}

func (c *collector) add(b *batch) error {
	for _, notice := range b.notices {
		c.notice(notice)
	}
	for _, object := range b.objects {
		c.keep(object)
	}
	c.opened = append(c.opened, b.opened...)
	for _, name := range b.filled {
		c.filled[name] = true
	}
	if c.seen += b.seen; c.seen > maxObjects {
		return fmt.Errorf("%s: the input holds more than 200,000 objects; wait for them in several runs", b.last)
	}
	return b.err
}

// notice bounds what a large input with one fault in every object can print.
func (c *collector) notice(text string) {
	const maxNotices = 10
	if len(c.input.Notices) < maxNotices && !slices.Contains(c.input.Notices, text) {
		c.input.Notices = append(c.input.Notices, text)
	}
}

// keep merges repeats. Where they differ the last counts, because that is the
// one that kubectl apply leaves in the cluster.
func (c *collector) keep(object Object) {
	at, repeated := c.index[object.ID]
	if !repeated || c.options.Whole || object.ID.Name == "" {
		c.index[object.ID] = len(c.input.Objects)
		c.input.Objects = append(c.input.Objects, object)
		return
	}
	earlier := &c.input.Objects[at]
	switch {
	case object.Skip != "":
	case earlier.Skip != "", earlier.SkipIfAbsent != "" && object.SkipIfAbsent == "":
		*earlier = object
	case !reflect.DeepEqual(earlier.Manifest, object.Manifest), !slices.Equal(earlier.Goal.For, object.Goal.For):
		c.notice(fmt.Sprintf("%s differs between %s and %s; the last one counts", object.ID, earlier.Source, object.Source))
		if earlier.SkipIfAbsent == "" {
			object.SkipIfAbsent = ""
		}
		*earlier = object
	}
}

func (c *collector) finish() (*Input, error) {
	// Beside other input, an empty pipe is still a renderer that failed.
	if slices.Contains(c.options.Filenames, stdinArgument) && !c.filled[stdinName] {
		return nil, fmt.Errorf("%s holds no objects; check the command that writes to it", stdinName)
	}
	if c.seen == 0 {
		var names []string
		for _, name := range slices.Concat(c.options.Filenames, c.options.Kustomizations) {
			names = append(names, displayName(name))
		}
		return nil, fmt.Errorf("no objects in %s; check the path, and the step that writes the manifests", strings.Join(names, ", "))
	}
	if len(c.input.Objects) == 0 {
		return nil, fmt.Errorf("no objects in the manifests match -l %s (%d read); check the selector against their metadata.labels",
			c.options.Selector, c.seen)
	}
	for _, key := range c.options.Match {
		if !slices.ContainsFunc(c.input.Objects, func(o Object) bool { return o.Skip == "" && carries(o.Manifest, key) }) {
			return nil, fmt.Errorf("--match %s: no manifest to wait for has this key in its own metadata.labels or metadata.annotations; "+
				"give the key alone, as the manifests spell it", key)
		}
	}
	if empty := slices.DeleteFunc(c.opened, func(name string) bool { return c.filled[name] }); len(empty) > 0 {
		c.input.Notices = append(c.input.Notices, "no objects in "+firstFew(empty))
	}
	return &c.input, nil
}

func carries(manifest *target.Manifest, key string) bool {
	if manifest == nil {
		return false
	}
	_, isLabel := manifest.Labels[key]
	_, isAnnotation := manifest.Annotations[key]
	return isLabel || isAnnotation
}

func errorAt(source target.Source, format string, args ...any) error {
	return fmt.Errorf("%s: %s", source, fmt.Sprintf(format, args...))
}
