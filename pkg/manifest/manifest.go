// Package manifest makes targets of what was applied: files, kustomizations, and objects in memory. Such a target is
// ready only when the live object matches its manifest, so an old release cannot pass for the new one.
//
// It is apart from package target because it links kustomize. For a Helm release, see [target.HelmRelease].
package manifest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/kwait/kwait/internal/manifest"
	"github.com/kwait/kwait/internal/manifest/decode"
	"github.com/kwait/kwait/internal/usage"
	"github.com/kwait/kwait/pkg/target"
)

// Options says what to read, and what to make of it.
type Options struct {
	// Paths are files, globs, directories and URLs. "-" is Stdin.
	Paths []string
	// Recursive also reads the subfolders of a directory.
	Recursive bool
	// Kustomizations are directories to build.
	Kustomizations []string
	Stdin          io.Reader

	// Namespace is for the objects that name none.
	Namespace string
	// Goal is for the objects with no kwait/for annotation.
	Goal   target.Goal
	Checks target.Checks
}

// Read returns a target for each object, in their order, and notices of what it left out. Input with no object is an
// error, since a wait on it would pass.
func Read(ctx context.Context, options Options) (targets []target.Target, notices []string, err error) {
	if len(options.Paths)+len(options.Kustomizations) == 0 {
		return nil, nil, errors.New("there is nothing to read; set Options.Paths or Options.Kustomizations")
	}
	if options.Stdin == nil && slices.Contains(options.Paths, "-") {
		return nil, nil, errors.New(`the path "-" needs Options.Stdin`)
	}
	input, err := manifest.Read(ctx, manifest.Options{
		Filenames: options.Paths, Recursive: options.Recursive, Kustomizations: options.Kustomizations,
		Stdin:   options.Stdin,
		Options: decode.Options{Namespace: options.Namespace, Goal: options.Goal, Checks: options.Checks},
	})
	if err != nil {
		return nil, nil, usage.InGo(err)
	}
	return input.Targets(), input.Notices, nil
}

// FromObjects returns a target for each object. Pass them as a Create, Update or Patch has left them: the live object
// must then also have reached their generation. The scheme tells the kinds of typed objects, and is not used for
// unstructured ones.
func FromObjects(scheme *runtime.Scheme, objects ...client.Object) ([]target.Target, error) {
	targets := make([]target.Target, len(objects))
	for i, object := range objects {
		var err error
		if targets[i], err = fromObject(scheme, object); err != nil {
			return nil, usage.InGo(err)
		}
	}
	return targets, nil
}

func fromObject(scheme *runtime.Scheme, object client.Object) (target.Target, error) {
	name := fmt.Sprintf("%T %q", object, object.GetName())
	kind, err := apiutil.GVKForObject(object, scheme)
	if err != nil {
		return target.Target{}, fmt.Errorf("%s: %w; add its type to the scheme", name, err)
	}
	// A typed client leaves the kind empty.
	copied := object.DeepCopyObject()
	copied.GetObjectKind().SetGroupVersionKind(kind)
	content, err := json.Marshal(copied)
	if err != nil {
		return target.Target{}, fmt.Errorf("%s: %w", name, err)
	}
	result, err := decode.Rendered(context.Background(), name, string(content), decode.Options{})
	if err != nil {
		return target.Target{}, err
	}
	if len(result.Objects) != 1 {
		return target.Target{}, fmt.Errorf("%s is a list; pass its items", name)
	}
	made := result.Objects[0].Target
	made.Source = target.Source{}
	return made, nil
}
