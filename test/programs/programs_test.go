package programs

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnInterruptedInstallIsRedoneAndAWholeOneKept(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	interrupted := errors.New("interrupted")
	installs := 0
	install := func(prefix string) error {
		installs++
		if err := os.Mkdir(prefix, 0o750); err != nil { // which fails if the first try's remains are there
			return err
		}
		if installs == 1 {
			return interrupted
		}
		return nil
	}
	for i, want := range []error{interrupted, nil, nil} {
		if _, err := cached(t.Context(), "entry", install); !errors.Is(err, want) {
			t.Fatalf("call %d: got %v, want %v", i+1, err, want)
		}
	}
	if installs != 2 {
		t.Errorf("installed %d times, want 2", installs)
	}
}

func TestTheUsersFolderIsTheOnlySourceOfKubernetes(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(KubernetesEnv, dir)
	want := filepath.Join(dir, "kubectl")
	if err := os.WriteFile(want, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	if got, err := Path(t.Context(), "kubectl"); got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if _, err := Path(t.Context(), "kube-scheduler"); err == nil || !strings.Contains(err.Error(), dir) {
		t.Errorf("got %v, want an error that names %s", err, dir)
	}
}

func TestAChosenVersionIsNeverReplacedByAnother(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, version := range []string{"1.29", "v1.29.4"} {
		t.Setenv(KubernetesEnv, version)
		if got, err := Path(t.Context(), "kubectl"); err == nil || !strings.Contains(err.Error(), "install micromamba") {
			t.Errorf("%s with no conda client: got %q, %v; want an error that names the way out", version, got, err)
		}
	}
}
