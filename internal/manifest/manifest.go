// Package manifest reads files, directories, standard input, URLs and kustomizations into targets.
// It finds and opens them; package decode, which does not link kustomize, reads what they hold.
package manifest

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/manifest/decode"
	"github.com/kwait/kwait/internal/redact"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/usage"
	"github.com/kwait/kwait/pkg/target"
)

// Options says what to read, and what to make of it.
type Options struct {
	// Filenames are files, globs, directories, URLs, or "-" for Stdin.
	Filenames []string
	Recursive bool
	// Kustomizations are directories to build. They come after Filenames.
	Kustomizations []string
	Stdin          io.Reader

	decode.Options
}

// Input is what was read.
type Input = decode.Result

// Object is one object of the input.
type Object = decode.Object

// Read reads all of the input, which must hold an object. When ctx ends it returns at once with the
// cause, even if a read of Stdin is stuck.
func Read(ctx context.Context, options Options) (*Input, error) {
	input, err := read(ctx, options)
	if err == nil || ctx.Err() != nil { // The file system may be what hangs.
		return input, redact.AddressError(err, nil)
	}
	addresses := slices.DeleteFunc(slices.Concat(options.Filenames, options.Kustomizations), exists)
	return nil, redact.AddressError(err, addresses)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func read(ctx context.Context, options Options) (*Input, error) {
	streams, notices, err := listStreams(ctx, options)
	if err != nil {
		return nil, err
	}
	input, err := decode.Read(ctx, streams, options.Options)
	if err != nil {
		return nil, err
	}
	if err := checkInput(input, options); err != nil {
		return nil, err
	}
	input.Notices = append(notices, input.Notices...)
	if len(input.Empty) > 0 {
		input.Notices = append(input.Notices, "no objects in "+text.List(input.Empty))
	}
	return input, nil
}

// checkInput refuses input on which a wait would pass for lack of anything to check.
func checkInput(input *Input, options Options) error {
	// Even beside other input, an empty pipe means that the command before it failed.
	if slices.Contains(input.Empty, stdinName) {
		return fmt.Errorf("%s holds no objects; check the command that writes to it", stdinName)
	}
	if input.Total == 0 {
		var names []string
		for _, name := range slices.Concat(options.Filenames, options.Kustomizations) {
			names = append(names, displayName(name))
		}
		return fmt.Errorf("no objects in %s; check the path, and the step that writes the manifests",
			strings.Join(names, ", "))
	}
	if len(input.Objects) == 0 {
		return fmt.Errorf("no objects in the manifests match -l %s (%d read); "+
			"check the selector against their metadata.labels", options.Selector, input.Total)
	}
	for _, key := range options.Checks.Match {
		hasKey := func(object Object) bool { return object.Skip == "" && hasMatchKey(object.Manifest, key) }
		if !slices.ContainsFunc(input.Objects, hasKey) {
			return fmt.Errorf("%w %s: no manifest to wait for has this key among its labels, its annotations "+
				"or the annotations of its pod template; give the key alone, as the manifests spell it",
				usage.Error{Command: "--match", Go: "Checks.Match"}, key)
		}
	}
	return checkLetterCase(input.Objects)
}

// checkLetterCase refuses "kind: deployment". With no cluster to ask, it would be taken for a kind that
// only has to exist.
func checkLetterCase(objects []Object) error {
	builtIn := argument.BuiltIn()
	checked := map[schema.GroupKind]bool{}
	for _, object := range objects {
		written := object.ID.GroupKind
		if checked[written] || object.Skip != "" {
			continue
		}
		checked[written] = true
		for _, kind := range builtIn {
			right := kind.GVK.GroupKind()
			if right != written && right.Group == written.Group && strings.EqualFold(right.Kind, written.Kind) {
				return fmt.Errorf("%s: %s has no kind %s; did you mean kind: %s?",
					object.Source, written.WithVersion(object.Version).GroupVersion(), written.Kind, right.Kind)
			}
		}
	}
	return nil
}

func hasMatchKey(manifest *target.Manifest, key string) bool {
	_, isLabel := manifest.Labels[key]
	_, isAnnotation := manifest.Annotations[key]
	_, isPodAnnotation := manifest.PodAnnotations[key]
	return isLabel || isAnnotation || isPodAnnotation
}
