package saved

import (
	"io/fs"
	"os"
	"path/filepath"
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

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
