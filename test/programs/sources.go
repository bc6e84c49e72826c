package programs

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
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
	fmt.Fprintf(os.Stderr, "Installing %s %s from conda-forge into %s\n", strings.Join(s.packages, " and "), s.version, prefix)
	args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	for _, name := range s.packages {
		args = append(args, name+"="+s.version)
	}
	_, err := run(ctx, "", client, args...)
	return err
}

type goSource struct {
	module, version string
	commands        string // the folder of the module with a package for each program; empty when its root is the program
	stagingVersion  string // Kubernetes only: the published version of the modules that it keeps under staging/
	takes           string
}

// build works in a module of its own, since "go install" refuses modules that have replace lines. The pinned
// version fixes those of all dependencies, and the checksum database their content.
func (s goSource) build(ctx context.Context, programs []string, prefix string) error {
	fmt.Fprintf(os.Stderr, "Building %s %s into %s. This happens once and takes %s.\n", s.module, s.version, prefix, s.takes)
	goMod := fmt.Sprintf("module programs\ngo 1.26.0\nrequire %s %s\n", s.module, s.version)
	ldflags := "-s -w"
	if err := os.MkdirAll(prefix, 0o750); err != nil {
		return err
	}
	if s.stagingVersion != "" {
		replacements, err := s.stagingReplacements(ctx, prefix)
		if err != nil {
			return err
		}
		goMod += replacements
		ldflags += s.kubernetesVersionStamp()
	}
	if err := os.WriteFile(filepath.Join(prefix, "go.mod"), []byte(goMod), 0o600); err != nil {
		return err
	}
	for _, program := range programs {
		main := s.module
		if s.commands != "" {
			main = path.Join(s.module, s.commands, program)
		}
		output := filepath.Join(prefix, "bin", program)
		if _, err := run(ctx, prefix, "go", "build", "-mod=mod", "-buildvcs=false", "-ldflags", ldflags, "-o", output, main); err != nil {
			return err
		}
	}
	return nil
}

// stagingReplacements points each module that Kubernetes requires at v0.0.0 to its published release.
func (s goSource) stagingReplacements(ctx context.Context, dir string) (string, error) {
	file, err := run(ctx, dir, "go", "list", "-m", "-f", "{{.GoMod}}", s.module+"@"+s.version)
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	parsed, err := modfile.Parse(file, data, nil)
	if err != nil {
		return "", err
	}
	var lines strings.Builder
	for _, replace := range parsed.Replace {
		if strings.HasPrefix(replace.New.Path, "./staging/") {
			fmt.Fprintf(&lines, "replace %[1]s => %[1]s %[2]s\n", replace.Old.Path, s.stagingVersion)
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
