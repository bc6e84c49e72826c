package manifest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kwait/kwait/internal/manifest/decode"
)

func writeTree(t *testing.T) {
	t.Helper()
	writeFiles(t, map[string]string{
		"app/a.yaml": configMap("a"), "app/b.yml": configMap("b"), "app/c.json": configMapJSON("c"), "app/README.md": "# Not YAML: {",
		"app/sub/d.yaml": configMap("d"), "app/docs/notes.txt": "",
		"odd/[e].yaml": configMap("e"), "odd/f.txt": configMap("f"), "odd/empty.yaml": "# nothing\n",
		"mount/..2026_01_02/g.yaml": configMap("g"), "only/below/h.yaml": configMap("h"),
		"base/kustomization.yaml":    "resources: [web.yaml]\n",
		"base/web.yaml":              "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: app, image: app}]}\n",
		"overlay/kustomization.yaml": "resources: [../base]\nnamePrefix: eu-\nnamespace: shop\nimages: [{name: app, newTag: v2}]\n",
		"broken/kustomization.yaml":  "resources: [gone.yaml]\n",
		"rendered/ok.yaml":           configMap("ok"), "rendered/failed.yaml": "",
	})
	must(t, os.Symlink("..2026_01_02", "mount/..data"))
	must(t, os.Symlink("..data/g.yaml", "mount/g.yaml"))
	must(t, os.Symlink("..", "only/below/circle"))
	must(t, os.Mkdir("dangling", 0o750))
	must(t, os.Symlink("gone", "dangling/i.yaml"))
}

func TestPaths(t *testing.T) {
	writeTree(t)
	const top = "a@app/a.yaml:1 b@app/b.yml:1 c@app/c.json:1"
	for _, test := range []struct {
		paths        string
		recursive    bool
		want, notice string
	}{
		{paths: "app", want: top, notice: "left out the manifests in app/sub; add -R to read subfolders"},
		{paths: "app", recursive: true, want: top + " d@app/sub/d.yaml:1"},
		{paths: "app app/sub", want: top + " d@app/sub/d.yaml:1"},
		{paths: "app/*.y*ml", want: "a@app/a.yaml:1 b@app/b.yml:1"},
		{paths: "app/b.yml ./app/b.yml app/a.yaml", want: "b@app/b.yml:1 a@app/a.yaml:1"},
		{paths: "odd/[e].yaml odd/f.txt odd/empty.yaml", want: "e@odd/[e].yaml:1 f@odd/f.txt:1", notice: "no objects in odd/empty.yaml"},
		{paths: "rendered", want: "ok@rendered/ok.yaml:1", notice: "no objects in rendered/failed.yaml"},
		{paths: "rendered/*.yaml", want: "ok@rendered/ok.yaml:1", notice: "no objects in rendered/failed.yaml"},
		{paths: "only", recursive: true, want: "h@only/below/h.yaml:1"},
		{paths: "mount", want: "g@mount/g.yaml:1"},
		{paths: "mount", recursive: true, want: "g@mount/g.yaml:1"},
		{paths: "- app/a.yaml -", want: "piped@1 a@app/a.yaml:1"},
	} {
		t.Run(fmt.Sprint(test.paths, test.recursive), func(t *testing.T) {
			input, err := Read(t.Context(), Options{
				Filenames: strings.Fields(test.paths), Recursive: test.recursive, Stdin: strings.NewReader(configMap("piped")),
			})
			must(t, err)
			wantEqual(t, places(input), test.want)
			wantEqual(t, strings.Join(input.Notices, "\n"), test.notice)
		})
	}
}

func TestBadPaths(t *testing.T) {
	writeTree(t)
	for paths, want := range map[string]string{
		"":                         "-f has an empty path",
		"app/a.yaml,gone.yaml":     "cannot read gone.yaml: no such file or directory; check the path",
		"app/*.toml":               "no file matches app/*.toml",
		"app/a.yaml,app/docs":      "no objects in app/docs: it has no .yaml, .yml or .json file",
		"only":                     "no objects in only itself, only in its subfolders; add -R",
		"odd/empty.yaml":           "no objects in odd/empty.yaml",
		"app,rendered/failed.yaml": "no objects in rendered/failed.yaml: it is empty",
		"app/a.yaml,-":             "<stdin> holds no objects",
		"dangling":                 "cannot read dangling/i.yaml",
		"base":                     "base/kustomization.yaml:1: this is a kustomization, not a manifest; build it with -k base",
		"base/kustomization.yaml":  "base/kustomization.yaml:1: this is a kustomization",
	} {
		t.Run(paths, func(t *testing.T) {
			_, err := Read(t.Context(), Options{Filenames: strings.Split(paths, ","), Stdin: strings.NewReader("")})
			wantError(t, err, want)
		})
	}
}

func TestKustomize(t *testing.T) {
	writeTree(t)
	input, err := Read(t.Context(), Options{Kustomizations: []string{"overlay"}, Filenames: []string{"app/a.yaml"}})
	must(t, err)
	wantEqual(t, places(input), "a@app/a.yaml:1 eu-web@base/web.yaml")
	wantEqual(t, input.Objects[1].ID.Namespace, "shop")
	wantEqual(t, input.Objects[1].Manifest.Images[0].Reference, "app:v2")

	for directory, want := range map[string]string{
		"":              "-k has an empty path",
		"app":           "app has no kustomization.yaml; use -f",
		"base/web.yaml": "-k takes a directory",
		"gone":          "cannot read gone: no such file or directory; check the path",
		"broken":        "cannot read broken/kustomization.yaml: kustomize failed",
	} {
		_, err := Read(t.Context(), Options{Kustomizations: []string{directory}})
		wantError(t, err, want)
	}
}

func TestUnderKustomizeASourceIsTheFileThatHoldsTheObject(t *testing.T) {
	writeFiles(t, map[string]string{
		"base/kustomization.yml": "resources: [two.yaml]\nconfigMapGenerator: [{name: made, literals: [a=b]}]\n",
		"base/two.yaml":          configMap("a") + "---\n" + configMap("b"),
		"part/Kustomization":     "kind: Component\nresources: [c.json]\n",
		"part/c.json":            configMapJSON("c"),
		"overlay/more/d.yaml":    configMap("d") + "  annotations: {on: 'yes'}\n",
		"overlay/kustomization.yaml": `
resources: [../base, more/d.yaml]
components: [../part]
buildMetadata: [managedByLabel]
patches: [{target: {name: b}, patch: '- {op: add, path: /data, value: {x: z}}'}]
`,
	})
	input, err := Read(t.Context(), Options{Kustomizations: []string{"overlay"}, Options: decode.Options{Whole: true}})
	must(t, err)
	wantEqual(t, places(input),
		"a@base/two.yaml b@base/two.yaml c@part/c.json d@overlay/more/d.yaml made-4h2mbtbbt6@base/kustomization.yml")

	// Tracking the files changes nothing in what is built.
	plain, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), "overlay")
	must(t, err)
	built, err := plain.AsYaml()
	must(t, err)
	want, got := map[string]any{}, map[string]any{}
	for i, object := range mustRead(t, string(built), decode.Options{Whole: true}).Objects {
		want[object.ID.Name], got[input.Objects[i].ID.Name] = object.Content, input.Objects[i].Content
	}
	wantEqual(t, got, want)
}

func TestADownloadInAKustomizationIsNotNamed(t *testing.T) {
	address := serveManifests(t) + "/a.yaml?token=hunter2"
	writeFiles(t, map[string]string{"app/kustomization.yaml": "resources: ['" + address + "']\n"})
	t.Cleanup(http.DefaultClient.CloseIdleConnections)
	input, err := Read(t.Context(), Options{Kustomizations: []string{"app"}})
	must(t, err)
	wantEqual(t, places(input), "a@app/kustomization.yaml")
}

// Git's errors quote its command line, and kustomize's quote the addresses and the patches of a kustomization.
func TestErrorsMaskTheCredentialsOfAddresses(t *testing.T) {
	const token = "hunter2-0123456789"
	host := strings.TrimPrefix(serveManifests(t), "http://")
	repository := "http://me:hunter2@" + host + "/org/repo"
	writeFiles(t, map[string]string{
		"remote/kustomization.yaml":   "resources: ['" + repository + "']\n",
		"download/kustomization.yaml": "resources: ['http://" + host + "/gone?private_token=hunter2']\n",
		"patched/kustomization.yaml":  "patches: [{patch: '{kind: Secret, stringData: {key: hunter2}}'}]\n",
		"block/kustomization.yaml":    "patches:\n- patch: |\n    kind: Secret\n    stringData:\n      key: hunter2\n",
		"steps/kustomization.yaml":    "patches:\n- patch: |\n    - {op: add, path: /args, value: [\"`\"]}\n    - value: hunter2\n    op: add\n",
		"a-long-name-of-a-file@2.yml": "a: [",
	})
	t.Cleanup(http.DefaultClient.CloseIdleConnections)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_SSH_COMMAND", "false")
	check := func(options Options, want string) {
		t.Helper()
		_, err := Read(t.Context(), options)
		if wantError(t, err, "", want); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error has the credential: %v", err)
		}
	}
	for directory, want := range map[string]string{
		repository:                              "cannot read http://" + host + "/org/repo: kustomize failed",
		"git::" + repository:                    "cannot read http://" + host + "/org/repo: kustomize failed",
		"http://" + token + "@" + host + "/o/r": "cannot read http://" + host + "/o/r: kustomize failed",
		"me:hunter2@" + host + "/org/repo":      "cannot read me:***@" + host + "/org/repo",
		token + "@127.0.0.1:org/repo":           "cannot read ***@127.0.0.1:org/repo",
		"git@127.0.0.1:org/repo":                "cannot read git@127.0.0.1:org/repo",
		"remote":                                "http://me:***@" + host,
		"download":                              "private_token=***",
		"patched":                               "cannot read patched/kustomization.yaml",
		"block":                                 "cannot read block/kustomization.yaml",
		"steps":                                 "with config: {...}: unable to parse SM or JSON patch from [patch: {...}]",
	} {
		check(Options{Kustomizations: []string{directory}}, want)
	}
	for path, want := range map[string]string{
		"me:hunter2@" + host + "/a.yaml":  "cannot read me:***@" + host + "/a.yaml",
		"oci://me:hunter2@" + host + "/a": "cannot read oci://me:***@" + host + "/a",
		host + "/a.yaml?token=hunter2":    "no file matches " + host + "/a.yaml?token=***",
		"a-long-name-of-a-file@2.yml":     "a-long-name-of-a-file@2.yml:1: broken YAML",
	} {
		check(Options{Filenames: []string{path}}, want)
	}
}

func serveManifests(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch request.URL.Path {
		case "/a.yaml":
			_, _ = io.WriteString(w, "# a\n"+configMap("a"))
		case "/moved":
			http.Redirect(w, request, "/a.yaml", http.StatusFound)
		case "/cut":
			w.Header().Set("Content-Length", "1000")
			_, _ = io.WriteString(w, configMap("a"))
		case "/huge":
			w.Header().Set("Content-Length", fmt.Sprint(decode.MaxInputBytes+1))
		case "/silent":
			<-request.Context().Done()
		default:
			http.NotFound(w, request)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestURLs(t *testing.T) {
	base := serveManifests(t)
	withCredentials := strings.Replace(base, "://", "://me:hunter2@", 1)
	for _, path := range []string{"/a.yaml", "/moved"} {
		input, err := Read(t.Context(), Options{Filenames: []string{withCredentials + path + "?token=hunter2"}})
		must(t, err)
		wantEqual(t, places(input), "a@"+base+path+":2")
	}
	for path, want := range map[string]string{
		"/gone": "the server answered 404 Not Found; check the address", "/cut": "unexpected EOF", "/huge": "the input is larger than 1 GiB",
	} {
		_, err := Read(t.Context(), Options{Filenames: []string{withCredentials + path + "?token=hunter2"}})
		wantError(t, err, "cannot read "+base+path+": "+want)
	}
}

func TestADownloadHasATimeLimit(t *testing.T) {
	_, err := download(t.Context(), &http.Client{Timeout: 10 * time.Millisecond}, serveManifests(t)+"/silent")
	if !os.IsTimeout(err) {
		t.Errorf("got %v, want a timeout", err)
	}
}
