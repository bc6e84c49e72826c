package kube

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const printToken = `echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "t"}}'`

// withPlugin gives a client whose plugin is a shell script, and the folder that the script knows as $0.
func withPlugin(t *testing.T, script string, network roundTripFunc) (*Client, string) {
	t.Helper()
	dir := t.TempDir()
	return connect(t, &rest.Config{
		Host:          host,
		WrapTransport: func(http.RoundTripper) http.RoundTripper { return network },
		ExecProvider: &clientcmdapi.ExecConfig{
			APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
			Command: "sh", Args: []string{"-c", script, dir},
		},
	}), dir
}

func TestPluginThatFailsIsNamedAndRunOnce(t *testing.T) {
	c, dir := withPlugin(t, `echo run >> "$0/runs"; exit 3`, handledBy(serveDocuments))
	err := c.Catalog.Load(t.Context())
	if err == nil || !strings.Contains(err.Error(), `plugin "sh"`) || !strings.Contains(err.Error(), "exit code 3") {
		t.Errorf("got %v", err)
	}
	if runs, _ := os.ReadFile(filepath.Join(dir, "runs")); string(runs) != "run\n" {
		t.Errorf("runs: %q", runs)
	}
}

func TestPluginThatHangsDoesNotHoldARequest(t *testing.T) {
	const hang = `touch "$0/hanging"; while [ -d "$0" ]; do sleep 0.1; done`
	for name, script := range map[string]string{
		"at first":    hang,
		"after a 401": `if [ -e "$0/ran" ]; then ` + hang + `; fi; touch "$0/ran"; ` + printToken,
	} {
		t.Run(name, func(t *testing.T) {
			c, dir := withPlugin(t, script, answering(http.StatusUnauthorized, ""))
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				defer cancel()
				for ctx.Err() == nil {
					if _, err := os.Stat(filepath.Join(dir, "hanging")); err == nil {
						return
					}
					time.Sleep(10 * time.Millisecond)
				}
			}()
			if err := c.Catalog.Refresh(ctx); !errors.Is(err, errPluginStuck) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestPluginIsNotBlamedForTheServer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c, _ := withPlugin(t, printToken, func(r *http.Request) (*http.Response, error) {
		if got := r.Header.Get("Authorization"); got != "Bearer t" {
			t.Errorf("Authorization: %q", got)
		}
		cancel()
		return silent(r)
	})
	err := c.Catalog.Refresh(ctx)
	if _, blamed := errors.AsType[*PluginError](err); blamed || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
