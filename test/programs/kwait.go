package programs

import (
	"context"
	"os"
	"path/filepath"
)

// KwaitEnv names a kwait binary to use in place of a new build.
const KwaitEnv = "KWAIT_BIN"

// Kwait builds this checkout's kwait into a folder and returns its path. The working directory must be in the
// test module.
func Kwait(ctx context.Context, dir string, buildFlags ...string) (string, error) {
	if path := os.Getenv(KwaitEnv); path != "" {
		return filepath.Abs(path)
	}
	root, err := Checkout(ctx)
	if err != nil {
		return "", err
	}
	// Built in the root module, so that the test module's dependencies cannot change it.
	path := filepath.Join(dir, "kwait")
	// A release is built without cgo, and so without kustomize's Go plugins, for which the linker keeps all unused code.
	// The tag does the same, and shares the build cache with the tests.
	build := []string{"build", "-tags=kustomize_disable_go_plugin_support", "-o", path}
	args := append(append(build, buildFlags...), "./cmd/kwait")
	_, err = run(ctx, root, "go", args...)
	return path, err
}

// Checkout returns the root folder of the project. The working directory must be in the test module.
func Checkout(ctx context.Context) (string, error) {
	goMod, err := run(ctx, "", "go", "env", "GOMOD")
	return filepath.Dir(filepath.Dir(goMod)), err
}
