package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// twoContexts is only loaded, never connected to.
const twoContexts = `
current-context: staging
contexts:
- {name: staging, context: {cluster: staging, user: me, namespace: shop}}
- {name: production, context: {cluster: production, user: me}}
clusters:
- {name: staging, cluster: {server: "https://staging.invalid"}}
- {name: production, cluster: {server: "https://production.invalid"}}
users:
- {name: me, user: {token: mine}}
`

func TestConnectionFlags(t *testing.T) {
	isolate(t, map[string]string{"kubeconfig": twoContexts, "other": strings.Replace(twoContexts, "staging", "production", 1)})
	for line, want := range map[string]string{
		"":                                    "staging shop https://staging.invalid mine  []",
		"-n web":                              "staging web https://staging.invalid mine  []",
		"-n namespace/web":                    "staging web https://staging.invalid mine  []",
		"--context production":                "production default https://production.invalid mine  []",
		"--kubeconfig other":                  "production default https://production.invalid mine  []",
		"--cluster production --token theirs": "staging shop https://production.invalid theirs  []",
		"-s https://other.invalid --as ci --as-group a --as-group b": "staging shop https://other.invalid mine ci [a b]",
	} {
		loaded, err := parseFlags(t, line).connection.load()
		must(t, err)
		must(t, loaded.unusable)
		config := loaded.config
		got := fmt.Sprint(strings.Join([]string{loaded.contextName, loaded.namespace, config.Host, config.BearerToken, config.Impersonate.UserName, ""}, " "), config.Impersonate.Groups)
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", line, got, want)
		}
	}

	if _, err := parseFlags(t, "--context prodution").connection.load(); err == nil || !strings.Contains(err.Error(), `did you mean "production"?`) {
		t.Errorf("a misspelt context gave %v", err)
	}
}

func TestARepeatedContextGetsANotice(t *testing.T) {
	isolate(t, map[string]string{"kubeconfig": twoContexts})
	const notice = `--context was given 2 times, and only the last, "production", counts`
	if got := run(t, "kwait rbac pod/a --context staging --context production"); !strings.Contains(got.err, notice) {
		t.Errorf("got %q, want %q", got.err, notice)
	}
	if got := run(t, "kwait rbac pod/a --context production"); got.err != "" {
		t.Errorf("one --context gave %q", got.err)
	}
}

func TestThereIsNoDefaultServer(t *testing.T) {
	isolate(t, map[string]string{
		"empty": "", "unchosen": strings.Replace(twoContexts, "current-context: staging", "", 1),
		"serverless": strings.Replace(twoContexts, `server: "https://staging.invalid"`, "", 1),
	})
	for _, line := range []string{"", "--token mine", "-n shop", "--kubeconfig empty", "--kubeconfig unchosen"} {
		loaded, err := parseFlags(t, line).connection.load()
		if must(t, err); !errors.Is(loaded.unusable, errNoCluster) {
			t.Errorf("%q: got %v, want no cluster", line, loaded.unusable)
		}
	}
	if loaded, err := parseFlags(t, "--kubeconfig serverless").connection.load(); err != nil || loaded.unusable == nil {
		t.Errorf("a cluster with no server gave %+v, %v", loaded, err)
	}
}

func TestAnUnreadableKubeconfigIsNamed(t *testing.T) {
	isolate(t, map[string]string{"broken": "clusters: ["})
	for _, path := range []string{"gone", "broken"} {
		got := run(t, "kwait pod/a -q --kubeconfig "+path)
		got.want(t, exitNoVerdict, "", "cannot read the kubeconfig")
		got.want(t, exitNoVerdict, "", path)
	}
}

func TestTheRequestLogShowsNoCredential(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/api?fieldSelector=a%3Db%0A%1B[2J", http.NoBody)
	must(t, err)
	request.Header.Set("Authorization", "Bearer hunter2")

	var text sharedBuffer
	log := startRequestLog(&text)
	response, err := log.wrapFor("")(server.Client().Transport).RoundTrip(request)
	must(t, err)
	must(t, response.Body.Close())
	log.flush()
	<-log.done
	if got := text.String(); !strings.Contains(got, " GET /api?fieldSelector=a=b : 404 Not Found in ") || strings.Contains(got, "hunter2") {
		t.Errorf("got %q", got)
	}
}
