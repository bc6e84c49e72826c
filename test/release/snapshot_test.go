// Package release builds a snapshot of a release, serves it on loopback as GitHub would, installs it in each way that
// the manual offers, and waits for a Helm release with each installation.
package release

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kwait/kwait/test/programs"
)

// repository is not the project's own, so a URL that does not follow the workflow's repository is not found.
const repository = "acme/kwait"

// A snapshot is a release in the checkout's dist folder, and the server that has it.
type snapshot struct {
	checkout, server, tag, version string
	// altered makes the server change the binaries' archives. They stay whole, so only a checksum can tell.
	altered atomic.Bool
}

func buildSnapshot(t *testing.T) *snapshot {
	checkout, err := programs.Checkout(t.Context())
	must(t, err)
	routes := http.NewServeMux()
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	s := &snapshot{checkout: checkout, server: server.URL}

	build := exec.CommandContext(t.Context(), filepath.Join(checkout, "packaging", "snapshot"))
	build.Env = append(build.Environ(), "GITHUB_SERVER_URL="+s.server, "GITHUB_REPOSITORY="+repository)
	if printed, err := build.CombinedOutput(); err != nil {
		t.Fatalf("packaging/snapshot: %v\n%s", err, printed)
	}
	var metadata struct{ Tag, Version string }
	must(t, json.Unmarshal(s.read(t, "metadata.json"), &metadata))
	s.tag, s.version = metadata.Tag, metadata.Version

	downloads := "/" + repository + "/releases/download/" + s.tag + "/"
	routes.HandleFunc(downloads+"{name}", s.serveFile)
	routes.HandleFunc("/"+repository+"/releases/latest/download/{name}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, downloads+r.PathValue("name"), http.StatusFound)
	})
	// This is all of git's plain HTTP protocol that listing the tags needs.
	routes.HandleFunc("/"+repository+"/info/refs", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "%040d\trefs/heads/main\n%040d\trefs/tags/%s\n", 2, 1, s.tag)
	})
	return s
}

// path gives where a file of the release lies. Those outside dist itself are the extra_files of .goreleaser.yaml.
func (s *snapshot) path(name string) string {
	folder := map[string]string{"install.sh": "../bin/release", "kwait.yaml": "krew", "kwait.rb": "homebrew/Casks"}[name]
	return filepath.Join(s.checkout, "dist", folder, name)
}

func (s *snapshot) read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(s.path(name))
	must(t, err)
	return data
}

func (s *snapshot) serveFile(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	data, err := os.ReadFile(s.path(name))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	if s.altered.Load() && name == s.forThisPlatform("tar.gz") {
		const gzipTimestamp = 4
		data[gzipTimestamp]++
	}
	_, _ = w.Write(data)
}

// whileAltered runs an installation that must then fail.
func (s *snapshot) whileAltered(install func()) {
	s.altered.Store(true)
	defer s.altered.Store(false)
	install()
}

func (s *snapshot) latest(name string) string {
	return s.server + "/" + repository + "/releases/latest/download/" + name
}

func (s *snapshot) forThisPlatform(extension string) string {
	return fmt.Sprintf("kwait_%s_%s_%s.%s", s.version, runtime.GOOS, runtime.GOARCH, extension)
}

// testFiles checks the files that no test installs.
func (s *snapshot) testFiles(t *testing.T) {
	checksum := func(name string) string { return fmt.Sprintf("%x", sha256.Sum256(s.read(t, name))) }
	archive := s.forThisPlatform("tar.gz")
	listed := []string{archive, archive + ".sbom.json", "helm-kwait.tar.gz", "install.sh"}
	if runtime.GOOS == "linux" {
		listed = append(listed, s.forThisPlatform("deb"), s.forThisPlatform("rpm"))
	}
	for _, name := range listed {
		wantText(t, string(s.read(t, "checksums.txt")), checksum(name)+"  "+name+"\n")
	}
	wantText(t, string(s.read(t, archive+".sbom.json")), "pkg:golang/k8s.io/client-go@v", "pkg:golang/stdlib@")
	wantText(t, string(s.read(t, "kwait.rb")), checksum(archive), s.server+"/"+repository+"/releases/download/"+s.tag+"/")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}
