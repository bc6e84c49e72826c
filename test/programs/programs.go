// Package programs installs the pinned programs that tests and checks run, once, into the user's cache folder.
//
// A program comes from conda-forge where a conda client is installed, since that takes seconds. Otherwise it is
// built from its Go module, so that Go alone is enough.
package programs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// KubernetesEnv chooses the Kubernetes programs: a version on conda-forge, such as 1.29, or a folder that holds them.
	KubernetesEnv = "KWAIT_TEST_KUBERNETES"
	// FromSourceEnv builds the Kubernetes programs from source even where conda is installed, when it is not empty.
	FromSourceEnv = "KWAIT_TEST_FROM_SOURCE"
)

// A bundle is a set of programs that are installed together.
type bundle struct {
	name     string
	programs []string
	suffix   string      // ends the names that the programs are asked for by, where two bundles have the same one
	conda    condaSource // zero when conda-forge has no fitting build
	source   goSource
}

const kubernetes = "kubernetes"

var bundles = slices.Concat(releaseBundles, []bundle{
	{
		name:     kubernetes,
		programs: []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"},
		conda:    condaSource{version: "1.34.3", packages: []string{"kubernetes-server", "kubernetes-client"}},
		source: goSource{
			module: "k8s.io/kubernetes", version: "v1.37.2", main: "cmd/NAME", stagingVersion: "v0.37.2",
			takes: "eight to ten minutes on two cores",
		},
	},
	{
		// Streaming lists need a newer etcd than conda-forge has.
		name: "etcd", programs: []string{"etcd"},
		source: goSource{module: "go.etcd.io/etcd/server/v3", version: "v3.6.17", takes: "a minute or two"},
	},
	{
		name: "kwok", programs: []string{"kwok"},
		source: goSource{module: "sigs.k8s.io/kwok", version: "v0.8.0", main: "cmd/NAME", takes: "a few minutes"},
	},
	{
		name: "helm", programs: []string{"helm"},
		conda:  condaSource{version: "4.2.0", packages: []string{"kubernetes-helm"}},
		source: goSource{module: "helm.sh/helm/v4", version: "v4.3.2", main: "cmd/NAME", takes: "a few minutes"},
	},
	{
		name: "helm3", programs: []string{"helm"}, suffix: "3",
		conda:  condaSource{version: "3.19.0", packages: []string{"kubernetes-helm"}},
		source: goSource{module: "helm.sh/helm/v3", version: "v3.22.2", main: "cmd/NAME", takes: "a few minutes"},
	},
	{
		name: "helmfile", programs: []string{"helmfile"},
		conda:  condaSource{version: "1.5.2", packages: []string{"helmfile"}},
		source: goSource{module: "github.com/helmfile/helmfile", version: "v1.5.2", takes: "several minutes"},
	},
	{
		name: "golangci-lint", programs: []string{"golangci-lint"},
		conda: condaSource{version: "2.12.2", packages: []string{"golangci-lint"}},
		source: goSource{
			module: "github.com/golangci/golangci-lint/v2", version: "v2.12.2", main: "cmd/NAME", takes: "a few minutes",
		},
	},
	{
		name: "actionlint", programs: []string{"actionlint"},
		conda:  condaSource{version: "1.7.12", packages: []string{"actionlint"}},
		source: goSource{module: "github.com/rhysd/actionlint", version: "v1.7.12", main: "cmd/NAME", takes: "a minute"},
	},
	{
		name: "goreleaser", programs: []string{"goreleaser"},
		conda:  condaSource{version: "2.11.2", packages: []string{"goreleaser"}},
		source: goSource{module: "github.com/goreleaser/goreleaser/v2", version: "v2.15.1", takes: "several minutes"},
	},
	{
		name: "govulncheck", programs: []string{"govulncheck"},
		source: goSource{module: "golang.org/x/vuln", version: "v1.11.0", main: "cmd/NAME", takes: "a minute"},
	},
	operator("prometheus-operator", "github.com/prometheus-operator/prometheus-operator", "v0.93.0", "cmd/operator"),
	operator("rollouts-controller", "github.com/argoproj/argo-rollouts", "v1.10.0", "cmd/NAME"),
	operator("source-controller", "github.com/fluxcd/source-controller", "v1.9.0", ""),
	operator("kustomize-controller", "github.com/fluxcd/kustomize-controller", "v1.9.0", ""),
	operator("helm-controller", "github.com/fluxcd/helm-controller", "v1.6.2", ""),
})

// operator is built without inlining or debug data: the compiler's time matters here, and the program's does not.
func operator(name, module, version, main string) bundle {
	return bundle{name: name, programs: []string{name}, source: goSource{
		module: module, version: version, main: main, buildFlags: []string{"-gcflags=all=-l -dwarf=false"},
		takes: "several minutes",
	}}
}

// Path returns the absolute path of a pinned program, and installs it first if need be, saying so on standard
// error. Several processes may ask at once.
func Path(ctx context.Context, program string) (string, error) {
	b, err := bundleOf(program)
	if err != nil {
		return "", err
	}
	dir, err := b.binDir(ctx)
	if err != nil {
		return "", fmt.Errorf("installing %s: %w", program, err)
	}
	path, err := exec.LookPath(filepath.Join(dir, strings.TrimSuffix(program, b.suffix)))
	if err != nil {
		return "", fmt.Errorf("finding %s: %w", program, err)
	}
	return path, nil
}

// SourceDir returns the folder of a pinned program's Go module, and downloads it first if need be.
func SourceDir(ctx context.Context, program string) (string, error) {
	b, err := bundleOf(program)
	if err != nil {
		return "", err
	}
	module, err := b.source.download(ctx)
	return module.Dir, err
}

func bundleOf(program string) (bundle, error) {
	i := slices.IndexFunc(bundles, func(b bundle) bool {
		return slices.ContainsFunc(b.programs, func(name string) bool { return name+b.suffix == program })
	})
	if i < 0 {
		return bundle{}, fmt.Errorf("%s is not a pinned program: add it to test/programs", program)
	}
	return bundles[i], nil
}

var versionPattern = regexp.MustCompile(`^\d+\.\d+(\.\d+)?$`)

// chosenBinDir has no fallback, which would test another version than the one that was asked for.
func (b bundle) chosenBinDir(ctx context.Context, choice string) (string, error) {
	version := strings.TrimPrefix(choice, "v")
	if !versionPattern.MatchString(version) {
		return filepath.Abs(choice)
	}
	client := condaClient()
	if client == "" {
		return "", fmt.Errorf("version %s comes from conda-forge: install micromamba, or name a folder of programs", version)
	}
	b.conda.version = version
	return b.condaBinDir(ctx, client)
}

func (b bundle) condaBinDir(ctx context.Context, client string) (string, error) {
	return cached(ctx, b.name+"-conda-"+b.conda.version, func(prefix string) error {
		return b.conda.install(ctx, client, prefix)
	})
}

func (b bundle) binDir(ctx context.Context) (string, error) {
	if choice := os.Getenv(KubernetesEnv); choice != "" && b.name == kubernetes {
		return b.chosenBinDir(ctx, choice)
	}
	sourceOnly := b.conda.version == "" || b.name == kubernetes && os.Getenv(FromSourceEnv) != ""
	if client := condaClient(); client != "" && !sourceOnly {
		dir, err := b.condaBinDir(ctx, client)
		if err == nil {
			return dir, nil
		}
		// conda-forge does not have every package for every platform.
		fmt.Fprintf(os.Stderr, "Using the source of %s instead: %v\n", b.name, err)
	}
	return cached(ctx, b.name+"-go-"+b.source.version, func(prefix string) error {
		return b.source.build(ctx, b.programs, prefix)
	})
}

// cached returns the bin folder of a cache entry, which install fills unless an earlier call finished doing so.
func cached(ctx context.Context, entry string, install func(prefix string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "kwait-test", entry)
	if err := os.MkdirAll(filepath.Dir(prefix), 0o750); err != nil {
		return "", err
	}
	lock := flock.New(prefix + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()

	// A conda prefix cannot be moved, so a marker, not a rename, tells a whole entry from an interrupted one.
	bin, marker := filepath.Join(prefix, "bin"), filepath.Join(prefix, "installed")
	if _, err := os.Stat(marker); err == nil {
		return bin, nil
	}
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	if err := install(prefix); err != nil {
		return "", err
	}
	return bin, os.WriteFile(marker, nil, 0o600)
}
