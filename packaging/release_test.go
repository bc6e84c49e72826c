//go:build unix

package packaging

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"
)

// These tests give the scripts made-up releases, for every platform and with every fault.
// test/release installs a real one.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fakeRelease gives the files of a release. Each kwait in it is a script that prints its version and platform.
func fakeRelease(t *testing.T, version string) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{}
	for _, arch := range []string{"amd64", "arm64"} {
		for system, format := range map[string]string{"linux": "tar.gz", "darwin": "tar.gz", "windows": "zip"} {
			name := fmt.Sprintf("kwait_%s_%s_%s.%s", version, system, arch, format)
			files[name] = archive(t, format, fmt.Sprintf("#!/bin/sh\necho kwait %s %s/%s\n", version, system, arch))
			files[name+".sbom.json"] = &fstest.MapFile{Data: []byte("{}")}
		}
	}
	addChecksums(files)
	return files
}

func archive(t *testing.T, format, program string) *fstest.MapFile {
	t.Helper()
	var packed bytes.Buffer
	binary := &fstest.MapFile{Data: []byte(program), Mode: 0o755}
	if format == "zip" {
		writer := zip.NewWriter(&packed)
		must(t, writer.AddFS(fstest.MapFS{"LICENSE": {}, "kwait.exe": binary}))
		must(t, writer.Close())
	} else {
		compressor := gzip.NewWriter(&packed)
		writer := tar.NewWriter(compressor)
		must(t, writer.AddFS(fstest.MapFS{"LICENSE": {}, "kwait": binary}))
		must(t, writer.Close())
		must(t, compressor.Close())
	}
	return &fstest.MapFile{Data: packed.Bytes()}
}

func addChecksums(files fstest.MapFS) {
	delete(files, "checksums.txt")
	var list []byte
	for name, file := range files {
		list = fmt.Appendf(list, "%x  %s\n", sha256.Sum256(file.Data), name)
	}
	files["checksums.txt"] = &fstest.MapFile{Data: list}
}

// contents gives the files beneath a folder by their paths. It has empty folders too.
func contents(t *testing.T, folder string) map[string]string {
	t.Helper()
	found := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			found[path] = ""
			return err
		}
		data, err := os.ReadFile(filepath.Join(folder, path))
		found[path] = string(data)
		return err
	}))
	return found
}

// wantUnchanged fails the test if the folder differs at its end.
func wantUnchanged(t *testing.T, folder string) {
	t.Helper()
	before := contents(t, folder)
	t.Cleanup(func() {
		if after := contents(t, folder); !maps.Equal(before, after) {
			t.Errorf("%s held %q, and now holds %q", folder, before, after)
		}
	})
}

// pathWith gives a folder that has only these programs, to be the whole PATH.
func pathWith(t *testing.T, programs ...string) string {
	t.Helper()
	folder := t.TempDir()
	for _, name := range programs {
		path, err := exec.LookPath(name)
		if err != nil {
			t.Skipf("this machine has no %s", name)
		}
		must(t, os.Symlink(path, filepath.Join(folder, name)))
	}
	return folder
}

func writeProgram(t *testing.T, path, script string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o750))
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

func versionOf(t *testing.T, binary string) string {
	t.Helper()
	printed, err := exec.CommandContext(t.Context(), binary, "version").Output()
	must(t, err)
	return string(bytes.TrimSpace(printed))
}
