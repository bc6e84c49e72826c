package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/kwait/kwait/internal/manifest/decode"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

// configMap is four lines long.
func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

func configMapJSON(name string) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":%q}}`, name)
}

// writeFiles makes a new working directory with these files.
func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range files {
		must(t, os.MkdirAll(filepath.Dir(path), 0o750))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readText(t testing.TB, text string, options decode.Options) (*Input, error) {
	return Read(t.Context(), Options{Filenames: []string{"-"}, Stdin: strings.NewReader(text), Options: options})
}

func mustRead(t *testing.T, text string, options decode.Options) *Input {
	t.Helper()
	input, err := readText(t, text, options)
	must(t, err)
	return input
}

// places gives "name@file:line" for each object, and "name@line" for standard input.
func places(input *Input) string {
	var found []string
	for _, object := range input.Objects {
		found = append(found, object.ID.Name+"@"+strings.TrimPrefix(filepath.ToSlash(object.Source.String()), stdinName+":"))
	}
	return strings.Join(found, " ")
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// wantError checks that the message starts with the first part and holds the others.
func wantError(t *testing.T, err error, start string, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", start)
	}
	if !strings.HasPrefix(err.Error(), start) {
		t.Errorf("error %q does not start with %q", err, start)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
}

func sampleDeployment(t testing.TB) string {
	text, err := os.ReadFile("testdata/deployment.yaml")
	must(t, err)
	return string(text)
}
