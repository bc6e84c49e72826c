package operators

import (
	"crypto/rand"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// A repository is a git repository that is served over HTTP.
type repository struct {
	testbed
	dir, url string
}

// files are the contents of files by their paths. A file with no content is deleted.
type files map[string]string

// unrelated is somebody else's commit, which changes nothing that is deployed.
func unrelated() files { return files{"README.md": rand.Text()} }

func (b testbed) newRepository(t *testing.T) repository {
	git, err := exec.LookPath("git")
	must(t, err)
	root := t.TempDir()
	server := httptest.NewServer(&cgi.Handler{
		Path: git, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	})
	t.Cleanup(server.Close)
	// A later server may get the same port, and Argo CD keeps a clone for each address.
	name := rand.Text()
	r := repository{testbed: b, dir: filepath.Join(root, name), url: server.URL + "/" + name}
	b.run(t, "git", "init", "--initial-branch=main", r.dir)
	return r
}

// push commits straight into the repository that is served, and returns the commit's hash.
func (r repository) push(t *testing.T, changes ...files) string {
	for _, change := range changes {
		for name, content := range change {
			path := filepath.Join(r.dir, name)
			if content == "" {
				must(t, os.Remove(path))
				continue
			}
			must(t, os.MkdirAll(filepath.Dir(path), 0o750))
			must(t, os.WriteFile(path, []byte(content), 0o600))
		}
	}
	r.run(t, "git", "-C", r.dir, "add", "--all")
	r.run(t, "git", "-C", r.dir, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", t.Name())
	return r.run(t, "git", "-C", r.dir, "rev-parse", "HEAD")
}

// checkOut makes a shallow clone of the newest commit, as a pipeline does, and returns its folder.
func (r repository) checkOut(t *testing.T) string {
	dir := t.TempDir()
	r.run(t, "git", "clone", "--depth=1", r.url, dir)
	return dir
}
