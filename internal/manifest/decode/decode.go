// Package decode turns streams of YAML or JSON into targets that know their file and line.
// It opens no file and no connection; package manifest does.
//
// A dropped document would be a false pass, so every document becomes targets or an error,
// unless it is empty.
//
// One goroutine cuts the streams into documents (split.go), and Lists into items (list.go).
// A worker on each core parses documents (syntax.go) and makes targets of them (object.go).
// The results are collected in input order (collect.go).
package decode

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/pkg/target"
)

const (
	// MaxInputBytes is the limit on all streams together.
	MaxInputBytes = 1 << 30
	// maxDocumentBytes is the limit on a document, or on each item if the document is a List.
	maxDocumentBytes = 16 << 20
	maxObjects       = 200_000
)

// ErrInputTooLarge is the error for input past MaxInputBytes.
var ErrInputTooLarge = errors.New("the input is larger than 1 GiB in all; wait for it in several runs")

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
	Goal target.Goal
	// CheckImages and CheckConfig make a live object be compared with its manifest: its images, and the rest.
	CheckImages bool
	CheckConfig bool
	// Match holds the label and annotation keys whose values the live objects must carry.
	Match []string
	// Skip, when set, gives the reason to skip an object that has no usable name, or "".
	Skip func(target.ID) string
	// Whole keeps each object's Content, and keeps objects that repeat.
	Whole bool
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

	collected := newCollector(options.Whole)
	batches := startPipeline(ctx, streams, options)
	for {
		next, err := nextBatch(ctx, batches)
		if err != nil {
			return nil, err
		}
		if next == nil {
			return collected.finish(streams), nil
		}
		if err := collected.add(next); err != nil {
			return nil, err
		}
	}
}

// Rendered reads a manifest that is in memory, such as that of a Helm release. An object's source is
// the file in its "# Source:" comment, or else name. A manifest with no objects is no error.
func Rendered(ctx context.Context, name string, text []byte, options Options) (*Result, error) {
	open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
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

func tooManyObjects(source target.Source) error {
	return errorAt(source, "the input holds more than 200,000 objects; wait for them in several runs")
}
