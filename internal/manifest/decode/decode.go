// Package decode turns streams of YAML or JSON into targets that know their file and line.
// It opens no file and no connection; package manifest does.
//
// A dropped document would be a false pass, so every document becomes targets or an error,
// unless it is empty.
//
// One goroutine cuts the streams into documents (split.go), and Lists into items (list.go).
// Other goroutines parse the documents (syntax.go) and make targets of them (object.go).
// The results are collected in input order (collect.go).
package decode

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/pkg/target"
)

// Stream is one file, download or other run of documents.
type Stream struct {
	Name string
	Open func(context.Context) (io.ReadCloser, error)
	// Required makes a stream of zero bytes an error.
	Required bool
	// Rendered tells that a tool made the stream from other files. A document's source is then
	// the file in its "# Source:" comment, or else Name, with no line.
	Rendered bool
}

// Options says what to make of the objects.
type Options struct {
	// Namespace is for objects that name none.
	Namespace string
	// Selector, when set, leaves out the objects whose labels do not match.
	Selector labels.Selector
	// Goal is for objects with no kwait/for annotation.
	Goal   target.Goal
	Checks target.Checks
	// Skip, when set, gives the reason to skip an object that has no usable name, or "".
	Skip func(target.ID) string
	// Whole keeps each object's Content, and keeps objects that repeat.
	Whole bool
	// Allowance, when set, limits the input more tightly than the fixed limits do. Read subtracts what it has used.
	Allowance *Allowance
	// maxValues is Allowance.Values at the start of the read. The parsing goroutines test it, since one List can make a
	// batch of any size, and the Allowance is only charged after each batch.
	maxValues int
}

// Result is what the streams hold.
type Result struct {
	// Objects are in input order.
	Objects []Object
	Notices []string
	// Total counts the objects before any was left out by the selector or merged with a repeat.
	Total int
	// Empty names the streams that held no object.
	Empty []string
}

// Object is one object of the input.
type Object struct {
	target.Target
	// Content is set with Options.Whole.
	Content *unstructured.Unstructured
}

// Read reads all the streams. When ctx ends it returns at once with the cause, even if a stream is stuck.
func Read(ctx context.Context, streams []Stream, options Options) (*Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	if options.Allowance != nil {
		options.maxValues = options.Allowance.Values
	}
	collected := &collector{options: &options, index: map[target.ID]int{}, nonEmpty: map[*Stream]bool{}}
	batches := decodeBatches(ctx, streams, &options)
	for {
		var done chan *batch
		select {
		case done = <-batches:
		case <-ctx.Done():
		}
		if done == nil && ctx.Err() == nil {
			return collected.finish(streams), nil
		}
		select {
		case next := <-done:
			if err := collected.add(next); err != nil {
				return nil, cmp.Or(context.Cause(ctx), err)
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Rendered reads a manifest that is in memory, such as that of a Helm release. An object's source is
// the file in its "# Source:" comment, or else name. A manifest with no objects is no error.
func Rendered(ctx context.Context, name, text string, options Options) (*Result, error) {
	open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	return Read(ctx, []Stream{{Name: name, Open: open, Rendered: true}}, options)
}

// Targets gives the target of each object.
func (r *Result) Targets() []target.Target {
	targets := make([]target.Target, len(r.Objects))
	for i, object := range r.Objects {
		targets[i] = object.Target
	}
	return targets
}

func errorAt(source target.Source, format string, args ...any) error {
	return fmt.Errorf("%s: %w", source, fmt.Errorf(format, args...))
}
