//go:build unix

package packaging

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

const linuxArchive = "kwait_1.2.3_linux_amd64.tar.gz"

// A machine is where install.sh runs. It has only the programs that the script may count on, and those it is given.
type machine struct {
	home, path, temp string
}

func newMachine(t *testing.T, uname string, programs ...string) machine {
	t.Helper()
	m := machine{home: filepath.Join(t.TempDir(), "a home"), temp: t.TempDir()}
	m.path = pathWith(t, append(programs, "cat", "chmod", "grep", "gzip", "mkdir", "mktemp", "mv", "rm", "tar")...)
	system, processor, _ := strings.Cut(uname, " ")
	writeProgram(t, filepath.Join(m.path, "uname"), fmt.Sprintf("case $1 in -s) echo %s;; -m) echo %s;; esac", system, processor))
	must(t, os.Mkdir(m.home, 0o750))
	wantUnchanged(t, m.temp)
	return m
}

func (m machine) installed(name string) string { return filepath.Join(m.home, ".local", "bin", name) }

// pipe runs a script as "curl | sh -s -- ARGUMENTS" does.
func (m machine) pipe(t *testing.T, script []byte, arguments ...string) (string, error) {
	sh := exec.CommandContext(t.Context(), "sh", append([]string{"-s", "--"}, arguments...)...)
	sh.Stdin, sh.Dir = bytes.NewReader(script), m.home
	sh.Env = []string{"HOME=" + m.home, "PATH=" + m.path, "TMPDIR=" + m.temp}
	printed, err := sh.CombinedOutput()
	return string(printed), err
}

func installScript(t *testing.T) []byte {
	t.Helper()
	script, err := os.ReadFile("../install.sh")
	must(t, err)
	return script
}

func serve(t *testing.T, release fstest.MapFS) string {
	server := httptest.NewServer(http.FileServerFS(release))
	t.Cleanup(server.Close)
	return server.URL
}

func TestInstallPicksThePlatform(t *testing.T) {
	url := serve(t, fakeRelease(t, "1.2.3"))
	for _, c := range []struct{ uname, programs, binary, want string }{
		{"Linux x86_64", "curl sha256sum", "kwait", "linux/amd64"},
		{"Linux aarch64", "wget sha256sum", "kwait", "linux/arm64"},
		{"Darwin x86_64", "curl shasum", "kwait", "darwin/amd64"},
		{"Darwin arm64", "curl shasum", "kwait", "darwin/arm64"},
		{"MINGW64_NT-10.0-20348 x86_64", "curl sha256sum unzip", "kwait.exe", "windows/amd64"},
	} {
		t.Run(c.want, func(t *testing.T) {
			m := newMachine(t, c.uname, strings.Fields(c.programs)...)
			printed, err := m.pipe(t, installScript(t), "--from", url)
			if err != nil || !strings.Contains(printed, "to your PATH") {
				t.Fatalf("%v: %s", err, printed)
			}
			if got := versionOf(t, m.installed(c.binary)); got != "kwait 1.2.3 "+c.want {
				t.Errorf("installed %s", got)
			}
		})
	}
}

func TestInstallReplacesAnEarlierKwait(t *testing.T) {
	m := newMachine(t, "Linux x86_64", "curl", "shasum")
	for _, version := range []string{"1.2.3", "1.3.0-rc.1"} {
		printed, err := m.pipe(t, installScript(t), "--dir="+m.path+"/", "--from="+serve(t, fakeRelease(t, version))+"/")
		if err != nil || strings.Contains(printed, "to your PATH") {
			t.Fatalf("%v: %s", err, printed)
		}
		if got := versionOf(t, filepath.Join(m.path, "kwait")); got != "kwait "+version+" linux/amd64" {
			t.Errorf("installed %s, want %s", got, version)
		}
	}
}

func TestABadReleaseInstallsNothing(t *testing.T) {
	for want, spoil := range map[string]func(fstest.MapFS){
		"but the release lists": func(r fstest.MapFS) { r[linuxArchive] = archive(t, "tar.gz", "#!/bin/sh\necho another\n") },
		"/checksums.txt\n":      func(r fstest.MapFS) { delete(r, "checksums.txt") },
		linuxArchive + "\n":     func(r fstest.MapFS) { delete(r, linuxArchive) },
		"lists no archive":      func(r fstest.MapFS) { r["checksums.txt"].Data = []byte("<html>Sign in</html>") },
		"cannot unpack":         func(r fstest.MapFS) { r[linuxArchive].Data = []byte("no archive"); addChecksums(r) },
		"does not run here":     func(r fstest.MapFS) { r[linuxArchive] = archive(t, "tar.gz", "#!/no/such\n"); addChecksums(r) },
	} {
		t.Run(strings.Trim(want, "/\n"), func(t *testing.T) {
			m := newMachine(t, "Linux x86_64", "curl", "shasum")
			writeProgram(t, m.installed("kwait"), "echo the earlier kwait")
			wantUnchanged(t, m.home)
			release := fakeRelease(t, "1.2.3")
			spoil(release)
			if printed, err := m.pipe(t, installScript(t), "--from", serve(t, release)); err == nil || !strings.Contains(printed, want) {
				t.Errorf("%v: %s", err, printed)
			}
		})
	}
}

func TestInstallSaysWhyItCannot(t *testing.T) {
	from := "--from=" + serve(t, fakeRelease(t, "1.2.3"))
	for _, c := range []struct{ uname, programs, arguments, want string }{
		{"FreeBSD amd64", "curl shasum", from, "not released for FreeBSD"},
		{"Linux armv7l", "curl shasum", from, "not released for armv7l"},
		{"Linux x86_64", "shasum", from, "neither curl nor wget"},
		{"Linux x86_64", "curl", from, "cannot be checked"},
		{"Linux x86_64", "curl shasum", "", "belongs to no release"},
		{"Linux x86_64", "curl shasum", from + " --dir", "--dir needs a value"},
		{"Linux x86_64", "curl shasum", from + " --dir=", "no folder to install into"},
		{"Linux x86_64", "curl shasum", from + " v1.2.3", "unknown argument v1.2.3"},
		{"Linux x86_64", "curl shasum", from + " --dir .", "./kwait is a folder"},
		{"Linux x86_64", "curl shasum", from + " --dir kwait/file/bin", "cannot write to kwait/file/bin"},
	} {
		t.Run(c.want, func(t *testing.T) {
			m := newMachine(t, c.uname, strings.Fields(c.programs)...)
			writeProgram(t, filepath.Join(m.home, "kwait", "file"), "")
			wantUnchanged(t, m.home)
			if printed, err := m.pipe(t, installScript(t), strings.Fields(c.arguments)...); err == nil || !strings.Contains(printed, c.want) {
				t.Errorf("%v: %s", err, printed)
			}
		})
	}
}

func TestAScriptThatIsCutShortDoesNothing(t *testing.T) {
	m := newMachine(t, "Linux x86_64", "curl", "shasum")
	wantUnchanged(t, m.home)
	url := serve(t, fakeRelease(t, "1.2.3"))
	script := bytes.Replace(bytes.TrimSpace(installScript(t)), []byte("release=''"), []byte("release="+url), 1)
	for cut := range 20 {
		_, _ = m.pipe(t, script[:len(script)-1-cut]) // The shell may or may not complain.
	}
}
