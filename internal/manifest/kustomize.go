package manifest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// kustomizeSource names the source after the kustomization file, since a built
// object has no one place of its own.
func kustomizeSource(directory string) (source, error) {
	if directory == "" {
		return source{}, errors.New("-k has an empty path; check the variable that should hold it")
	}
	built := source{name: displayName(directory), generated: true, open: func(context.Context) (io.ReadCloser, error) {
		text, err := kustomize(directory)
		return io.NopCloser(bytes.NewReader(text)), err
	}}
	info, err := os.Stat(directory)
	if err != nil && isRepository(directory) {
		return built, nil
	}
	if err != nil {
		return source{}, unreadable(directory, err)
	}
	if !info.IsDir() {
		return source{}, fmt.Errorf("-k takes a directory, and %s is a file; use -k %s, or -f for a manifest", directory, filepath.Dir(directory))
	}
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		built.name = filepath.Join(directory, name)
		if _, err := os.Stat(built.name); err == nil {
			return built, nil
		}
	}
	return source{}, fmt.Errorf("%s has no kustomization.yaml; use -f for plain manifests", directory)
}

// isRepository spots the addresses that kustomize clones with git.
func isRepository(argument string) bool {
	return strings.Contains(argument, "://") || strings.Contains(argument, "@") || strings.HasPrefix(argument, "github.com")
}

func kustomize(directory string) (text []byte, err error) {
	// kustomize panics on some malformed resources and patches.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize failed: %v; check its resources and patches", cause)
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // The order of kubectl kustomize.
	resources, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), directory)
	if err != nil {
		return nil, fmt.Errorf("kustomize failed: %w", err)
	}
	return resources.AsYaml()
}
