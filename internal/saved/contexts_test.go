package saved

import (
	"path"
	"strings"
	"testing"
)

func TestEachContextHasAFolderOfItsOwn(t *testing.T) {
	taken := map[string]string{}
	for _, name := range []string{"prod", "Prod", "a/b", "a_b", "..", "../up", strings.Repeat("x", 300), strings.Repeat("x", 301)} {
		folder := strings.ToLower(folderOf(name))
		if other, found := taken[folder]; found || path.Dir(folder) != contextsFolder || len(path.Base(folder)) > 255 {
			t.Errorf("%q has the folder %q, as has %q", name, folder, other)
		}
		taken[folder] = name
	}
}

// An earlier kwait would take an object of another context for its namesake, so only such a folder is closed to it.
func TestOnlyAFolderWithContextsHasTheNewVersion(t *testing.T) {
	for context, want := range map[string]int{"": 1, "prod": 2} {
		name := t.TempDir()
		folder, err := OpenFolder(name)
		must(t, err)
		child := record{storedID: storedID{Kind: "Deployment", Name: "web", Context: context}}
		must(t, folder.write(Wait{Targets: []record{{Children: []record{child}}}}, nil))
		folder.Close()
		wait, err := ReadWait(name)
		if must(t, err); wait.Version != want {
			t.Errorf("with the context %q the version is %d, want %d", context, wait.Version, want)
		}
	}
}
