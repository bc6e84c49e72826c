package kube

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// loadAll runs the discovery of each user's clusters at once. The script knows a folder as $0, and its user as $1.
func loadAll(t *testing.T, users, clustersEach int, script string) (errs []error, log []string) {
	t.Helper()
	dir, logins := t.TempDir(), &Logins{}
	errs = make([]error, users*clustersEach)
	var loading sync.WaitGroup
	for i := range errs {
		c, err := logins.Connect(&rest.Config{
			Host:          fmt.Sprintf("https://cluster-%d.invalid", i),
			WrapTransport: func(http.RoundTripper) http.RoundTripper { return handledBy(serveDocuments) },
			ExecProvider: &clientcmdapi.ExecConfig{
				APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
				Command: "sh", Args: []string{"-c", script, dir, fmt.Sprint(i % users)},
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		loading.Go(func() { errs[i] = c.Catalog.Load(t.Context()) })
	}
	loading.Wait()
	written, _ := os.ReadFile(filepath.Join(dir, "log"))
	return errs, strings.Fields(string(written))
}

func TestPluginsRunAFewAtATimeAndOnceForEachUser(t *testing.T) {
	const users = 3 * maxLogins
	errs, log := loadAll(t, users, 3, `echo begin >> "$0/log"; sleep 0.1; echo end >> "$0/log"; `+printToken)
	for _, err := range errs {
		if err != nil {
			t.Error(err)
		}
	}
	running, most := 0, 0
	for _, line := range log {
		running += map[string]int{"begin": 1, "end": -1}[line]
		most = max(most, running)
	}
	if len(log) != 2*users || most > maxLogins {
		t.Errorf("%d runs for %d users, %d at a time", len(log)/2, users, most)
	}
}

func TestAPluginThatFailsRunsOnceForAllItsClustersAndSparesTheOthers(t *testing.T) {
	errs, log := loadAll(t, 2, 5, `echo "$1" >> "$0/log"; [ "$1" = 1 ] && exit 3; `+printToken)
	for i, err := range errs {
		if isNamed := err != nil && strings.Contains(err.Error(), "exit code 3"); i%2 == 0 && err != nil || i%2 == 1 && !isNamed {
			t.Errorf("cluster %d: got %v", i, err)
		}
	}
	if len(log) != 2 {
		t.Errorf("runs: %q", log)
	}
}
