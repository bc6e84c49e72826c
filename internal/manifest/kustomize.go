package manifest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/kwait/kwait/internal/manifest/decode"
	"github.com/kwait/kwait/internal/redact"
	"github.com/kwait/kwait/internal/usage"
)

// kustomizeStream names the stream after the kustomization file. That is the source of an object
// whose own file is not on this machine.
func kustomizeStream(directory string) (decode.Stream, error) {
	name, err := findKustomization(directory)
	open := func(context.Context) (io.ReadCloser, error) {
		built, err := kustomize(directory)
		// kustomize's errors quote its patches and literals, which may be a Secret's.
		return io.NopCloser(bytes.NewReader(built)), redact.Error(err)
	}
	return decode.Stream{Name: name, Open: open, Rendered: true}, err
}

// findKustomization gives the path of a directory's kustomization file, or a repository's address.
func findKustomization(directory string) (string, error) {
	if directory == "" {
		return "", errors.New("-k has an empty path; check the variable that should hold it")
	}
	info, err := os.Stat(directory)
	if err != nil && isRepository(directory) {
		return displayName(directory), nil
	}
	if err != nil {
		return "", unreadable(directory, err)
	}
	if !info.IsDir() {
		return "", usage.Error{
			Command: fmt.Sprintf("-k takes a directory, and %s is a file; use -k %s, or -f for a manifest",
				directory, filepath.Dir(directory)),
			Go: directory + " is a file; give a directory in Options.Kustomizations, or a manifest in Options.Paths",
		}
	}
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		path := filepath.Join(directory, name)
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s has no kustomization.yaml; %w for plain manifests",
		directory, usage.Error{Command: "use -f", Go: "use Options.Paths"})
}

// isRepository spots the addresses that kustomize clones with git.
func isRepository(argument string) bool {
	return strings.Contains(argument, "://") || strings.Contains(argument, "@") ||
		strings.HasPrefix(argument, "github.com")
}

// kustomize builds a directory, and puts a "# Source:" comment before each object.
func kustomize(directory string) (built []byte, err error) {
	// kustomize panics on some malformed resources and patches.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize failed: %v; check its resources and patches", cause)
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // The order of kubectl kustomize.
	resources, err := krusty.MakeKustomizer(options).Run(&originTracker{FileSystem: filesys.MakeFsOnDisk()}, directory)
	if err != nil {
		return nil, fmt.Errorf("kustomize failed: %w", err)
	}
	for _, object := range resources.Resources() {
		file := originFile(object, directory)
		if err := object.SetOrigin(nil); err != nil {
			return nil, fmt.Errorf("kustomize failed: %w", err)
		}
		document, err := object.AsYAML()
		if err != nil {
			return nil, fmt.Errorf("kustomize failed: %s: %w", object.CurId(), err)
		}
		built = fmt.Appendf(built, "---\n# Source: %s\n%s", file, document)
	}
	return built, nil
}

// originFile gives the local file that holds an object or its generator, or "".
func originFile(object *resource.Resource, directory string) string {
	origin, err := object.GetOrigin()
	if err != nil || origin == nil || origin.Repo != "" {
		return ""
	}
	path := filepath.Join(directory, cmp.Or(origin.Path, origin.ConfiguredIn))
	// The path of a download is its URL, which may hold a credential.
	if _, err := os.Stat(path); err != nil || strings.ContainsAny(path, "\r\n") {
		return ""
	}
	return path
}

// originTracker makes kustomize record where each object came from. The only switch for that is the
// buildMetadata field of the top kustomization, which is the first that kustomize reads.
type originTracker struct {
	filesys.FileSystem
	topRead bool
}

func (t *originTracker) ReadFile(path string) ([]byte, error) {
	content, err := t.FileSystem.ReadFile(path)
	if err != nil || t.topRead || !isKustomizationFile(filepath.Base(path)) {
		return content, err
	}
	t.topRead = true
	return withOriginAnnotations(content), nil
}

// withOriginAnnotations leaves a kustomization that it cannot parse as it is, for kustomize to report.
func withOriginAnnotations(content []byte) []byte {
	var kustomization types.Kustomization
	var fields map[string]json.RawMessage
	if kustomization.Unmarshal(content) != nil || yaml.Unmarshal(content, &fields) != nil || len(fields) == 0 {
		return content
	}
	fields["buildMetadata"], _ = json.Marshal(append(kustomization.BuildMetadata, types.OriginAnnotations))
	changed, err := yaml.Marshal(fields)
	if err != nil {
		return content
	}
	return changed
}
