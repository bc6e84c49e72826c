package saved

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func entriesOf(t *testing.T, folder string) []string {
	var names []string
	must(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return names[1:]
}

func TestLogFilesStayInTheirFolder(t *testing.T) {
	for _, name := range []string{"..", ".", "", "../../x", "/etc", `..\x`, "a:b", "a\nb"} {
		file := logFile(name, name, name, false)
		if parts := strings.Split(file, "/"); len(parts) != 4 || !filepath.IsLocal(file) || strings.ContainsAny(file, "\\:\n") {
			t.Errorf("%q gives %q", name, file)
		}
	}
}

func TestASecondSaveReplacesTheFirst(t *testing.T) {
	name := filepath.Join(t.TempDir(), "new", "folder")
	for _, pod := range []string{"first", "second"} {
		folder, err := OpenFolder(name)
		must(t, err)
		must(t, folder.write(Wait{}, map[string][]byte{logFile("shop", pod, "app", true): []byte(pod)}))
		folder.Close()
	}
	want := []string{"logs", "logs/shop", "logs/shop/second", "logs/shop/second/app.previous.log", indexFile}
	if got := entriesOf(t, name); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	must(t, os.WriteFile(filepath.Join(name, "logs", "mine.txt"), nil, 0o600))
	if _, err := OpenFolder(name); err == nil || !strings.Contains(err.Error(), "it holds logs/mine.txt") {
		t.Errorf("with another file in it, got %v", err)
	}
}

func TestAnIndexCannotRemoveWhatIsOutside(t *testing.T) {
	parent := t.TempDir()
	name, outside := filepath.Join(parent, "folder"), filepath.Join(parent, "outside")
	must(t, os.Mkdir(name, 0o700))
	must(t, os.WriteFile(outside, nil, 0o600))
	must(t, os.WriteFile(filepath.Join(name, indexFile), []byte(`{"version": 1, "files": ["../outside"]}`), 0o600))
	folder, err := OpenFolder(name)
	must(t, err)
	defer folder.Close()
	if folder.Clear() == nil {
		t.Error("the removal gave no error")
	}
	_, err = os.Stat(outside)
	must(t, err)
}

func TestWhatAFailedWriteLeavesDoesNotStopTheNextSave(t *testing.T) {
	for _, file := range []string{indexFile, newIndexFile} {
		for _, content := range []string{"", `{"version": 1, "tar`} {
			name := t.TempDir()
			must(t, os.WriteFile(filepath.Join(name, file), []byte(content), 0o600))
			folder, err := OpenFolder(name)
			must(t, err)
			// The second file cannot be written, since the first is in the place of its folder.
			if folder.write(Wait{}, map[string][]byte{"a": nil, "a/b": nil}) == nil {
				t.Error("the write did not fail")
			}
			folder.Close()
			folder, err = OpenFolder(name)
			must(t, err)
			must(t, folder.Clear())
			folder.Close()
			if left := entriesOf(t, name); len(left) > 0 {
				t.Errorf("%q are left", left)
			}
		}
	}
}

func TestALaterFormatIsLeftAlone(t *testing.T) {
	name := t.TempDir()
	must(t, os.WriteFile(filepath.Join(name, indexFile), []byte(`{"targets": {}, "version": 3}`), 0o600))
	if _, err := OpenFolder(name); !errors.Is(err, errLaterFormat) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyItsOwnerMayReadTheFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	name := filepath.Join(t.TempDir(), "folder")
	folder, err := OpenFolder(name + "/")
	must(t, err)
	defer folder.Close()
	must(t, folder.write(Wait{}, map[string][]byte{logFile("shop", "web", "app", false): nil}))
	for _, entry := range append(entriesOf(t, name), ".") {
		info, err := os.Stat(filepath.Join(name, entry))
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", entry, info.Mode())
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
