package faults

import (
	"errors"
	"fmt"
	"net"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/pkg/resolver"
)

// closedPort is bound, so that nobody else gets it, but does not listen.
func closedPort(t *testing.T) string {
	t.Helper()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	must(t, err)
	t.Cleanup(func() { _ = syscall.Close(socket) })
	must(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	address, err := syscall.Getsockname(socket)
	must(t, err)
	return fmt.Sprint("https://127.0.0.1:", address.(*syscall.SockaddrInet4).Port)
}

// silentPort takes connections and says nothing.
func silentPort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return "https://" + listener.Addr().String()
}

func TestServerNeverReached(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		spoil func(*scene)
		want  string
	}{
		"closed port":       {func(s *scene) { s.config.Host = closedPort(s.t) }, "cannot reach"},
		"silent port":       {func(s *scene) { s.config.Host = silentPort(s.t) }, "no answer"},
		"resets":            {func(s *scene) { s.proxy.Refuse() }, "cannot reach"},
		"wrong certificate": {func(s *scene) { s.config.CAData = shared.Config().CAData }, "certificate"},
		"wrong token":       {func(s *scene) { s.config.BearerToken = "wrong" }, "did not accept the credentials"},
	} {
		parallel(t, name, func(t *testing.T) {
			eachWay(t, func(t *testing.T, start way) {
				s := newScene(t)
				test.spoil(s)
				w := start(s, noDeadline, "web")
				defer logTime(t, "giving up", time.Now())
				w.wantText(w.finish(resolver.OutcomeError).Error, test.want, s.config.Host)
			})
		})
	}
	parallel(t, "by a short deadline", func(t *testing.T) {
		eachWay(t, func(t *testing.T, start way) {
			s := newScene(t)
			s.config.Host = closedPort(t)
			w := start(s, time.Second, "web")
			w.wantText(w.finish(resolver.OutcomeError).Error, s.config.Host)
		})
	})
}

func TestAggregatedAPIThatIsDown(t *testing.T) {
	t.Parallel()
	s := newScene(t, "web")
	group := s.namespace + ".example.com"
	admin, err := client.New(shared.Config(), client.Options{})
	must(t, err)
	// Its Service does not exist, so the server dials nothing.
	api := &unstructured.Unstructured{}
	must(t, api.UnmarshalJSON(fmt.Appendf(nil, `{"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": "v1.%s"},
		"spec": {"group": "%[1]s", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100,
			"insecureSkipTLSVerify": true, "service": {"namespace": %q, "name": "absent"}}}`, group, s.namespace)))
	must(t, admin.Create(t.Context(), api))
	eventually(t, func() error {
		if _, err := s.connect().Catalog.Lookup(schema.GroupKind{Group: group, Kind: "Widget"}, ""); meta.IsNoMatchError(err) {
			return errors.New("discovery does not show the API yet")
		}
		return nil
	})

	s.makeReady("web")
	for _, start := range []way{(*scene).command, (*scene).library, (*scene).plainLibrary} {
		start(s, noDeadline, "web").finishWithNotices(resolver.OutcomeMet)
	}

	// Its own objects are unknown, which is neither gone nor missing.
	file := writeFile(t, "widget.yaml", manifest(group+"/v1", "Widget", s.namespace, "w"))
	for _, flag := range []string{"--for=delete", "--ignore-not-found"} {
		w := s.kwait("-f", file, flag, "--timeout=0")
		w.wantText(w.finish(resolver.OutcomeError).Error, group)
	}
}
