package programs

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

type condaSource struct {
	version  string
	packages []string
}

func condaClient() string {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if client, err := exec.LookPath(name); err == nil {
			return client
		}
	}
	return ""
}

func (s condaSource) install(ctx context.Context, client, prefix string) error {
	fmt.Fprintf(os.Stderr, "Installing %s %s from conda-forge into %s\n",
		strings.Join(s.packages, " and "), s.version, prefix)
	args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	for _, name := range s.packages {
		args = append(args, name+"="+s.version)
	}
	_, err := run(ctx, "", client, args...)
	return err
}

type goSource struct {
	module, version string
	// main is the folder of the program within the module, in which NAME stands for the program's name.
	main           string
	stagingVersion string // Kubernetes only: the published version of the modules that it keeps under staging/
	buildFlags     []string
	takes          string
}

// A download is a module in the module cache, as "go mod download -json" describes it.
type download struct {
	Dir, GoMod string
}

func (s goSource) download(ctx context.Context) (download, error) {
	// Outside any module, so that no go.sum gains a line.
	description, err := run(ctx, os.TempDir(), "go", "mod", "download", "-json", s.module+"@"+s.version)
	if err != nil {
		return download{}, err
	}
	var d download
	err = json.Unmarshal([]byte(description), &d)
	return d, err
}

// build works in a module of its own, since "go install" refuses modules that have replace lines. The pinned
// version fixes those of all dependencies, and the checksum database their content.
func (s goSource) build(ctx context.Context, programs []string, prefix string) error {
	fmt.Fprintf(os.Stderr, "Building %s %s into %s. This happens once and takes %s.\n",
		s.module, s.version, prefix, s.takes)
	replacements, err := s.replacements(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(prefix, 0o750); err != nil {
		return err
	}
	goMod := fmt.Sprintf("module programs\ngo 1.26.0\nrequire %s %s\n%s", s.module, s.version, replacements)
	if err := os.WriteFile(filepath.Join(prefix, "go.mod"), []byte(goMod), 0o600); err != nil {
		return err
	}
	ldflags := "-s -w"
	if s.stagingVersion != "" {
		ldflags += s.kubernetesVersionStamp()
	}
	build := append([]string{"build", "-mod=mod", "-buildvcs=false", "-ldflags", ldflags}, s.buildFlags...)
	for _, program := range programs {
		main := path.Join(s.module, strings.ReplaceAll(s.main, "NAME", program))
		args := slices.Concat(build, []string{"-o", filepath.Join(prefix, "bin", program), main})
		if _, err := run(ctx, prefix, "go", args...); err != nil {
			return err
		}
	}
	return nil
}

// replacements repeats the module's replace lines, which Go ignores in a dependency. One that names a folder is left
// out, since that folder is published as a module too. Kubernetes requires those at v0.0.0, so they get its release.
func (s goSource) replacements(ctx context.Context) (string, error) {
	module, err := s.download(ctx)
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(module.GoMod)
	if err != nil {
		return "", err
	}
	parsed, err := modfile.Parse(module.GoMod, data, nil)
	if err != nil {
		return "", err
	}
	var lines strings.Builder
	for _, replace := range parsed.Replace {
		from, to := replace.Old, replace.New
		if strings.HasPrefix(to.Path, "./staging/") {
			to.Path, to.Version = from.Path, s.stagingVersion
		}
		if to.Version != "" {
			fmt.Fprintf(&lines, "replace %s %s => %s %s\n", from.Path, from.Version, to.Path, to.Version)
		}
	}
	return lines.String(), nil
}

// kubernetesVersionStamp matters beyond --version: the defaults of feature gates follow from it.
func (s goSource) kubernetesVersionStamp() string {
	numbers := strings.Split(strings.TrimPrefix(s.version, "v"), ".")
	var flags strings.Builder
	for _, pkg := range []string{"k8s.io/component-base/version", "k8s.io/client-go/pkg/version"} {
		fmt.Fprintf(&flags, " -X %[1]s.gitVersion=%[2]s -X %[1]s.gitMajor=%[3]s -X %[1]s.gitMinor=%[4]s",
			pkg, s.version, numbers[0], numbers[1])
	}
	return flags.String()
}

func run(ctx context.Context, dir, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}
