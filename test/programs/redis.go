package programs

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
)

// Redis returns the path of the redis-server that Argo CD needs: the one on the PATH, or else conda-forge's. It is not
// among the bundles, since Go cannot build it.
func Redis(ctx context.Context) (string, error) {
	const name = "redis-server"
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	client := condaClient()
	if client == "" {
		return "", errors.New("no redis-server is on the PATH: install it, or micromamba to get it from conda-forge")
	}
	dir, err := bundle{name: name, conda: condaSource{version: "8.8.0", packages: []string{name}}}.condaBinDir(ctx, client)
	return filepath.Join(dir, name), err
}
