package faults

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/test/proxy"
)

// pluginScript prints the credential in its folder. While there is none it hangs, until the folder goes.
const pluginScript = `
while [ -d "$0" ] && [ ! -e "$0/credential" ]; do touch "$0/hanging" 2>/dev/null; sleep 0.2; done
cat "$0/credential" 2>/dev/null`

type plugin struct {
	t   *testing.T
	dir string
}

// usePlugin makes kwait get its token from a credential plugin, which has none yet.
func (s *scene) usePlugin() plugin {
	s.t.Helper()
	p := plugin{t: s.t, dir: filepath.Join(s.cluster.Dir(), "plugin-"+s.namespace)}
	must(s.t, os.Mkdir(p.dir, 0o700))
	s.t.Cleanup(func() { _ = os.Rename(p.dir, p.dir+".over") })
	s.config.BearerToken, s.config.ExecProvider = "", &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		Command: "sh", Args: []string{"-c", pluginScript, p.dir},
	}
	return p
}

func (p plugin) issue(token string, expires time.Time) {
	p.t.Helper()
	next := filepath.Join(p.dir, "next")
	must(p.t, os.WriteFile(next, fmt.Appendf(nil, `{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential",
		"status": {"token": %q, "expirationTimestamp": %q}}`, token, expires.Format(time.RFC3339)), 0o600))
	must(p.t, os.Rename(next, filepath.Join(p.dir, "credential")))
}

func (p plugin) hang() {
	p.t.Helper()
	must(p.t, os.Remove(filepath.Join(p.dir, "credential")))
}

func (p plugin) awaitHanging() {
	p.t.Helper()
	eventually(p.t, func() error {
		_, err := os.Stat(filepath.Join(p.dir, "hanging"))
		return err
	})
}

var tomorrow = time.Now().Add(24 * time.Hour)

// The server issues no token for less than ten minutes, so this one ends with its account.
func TestTokenThatTheServerNoLongerAccepts(t *testing.T) {
	t.Parallel()
	s := newScene(t, "web")
	first, second := s.becomeAccount("first", onEverything(reading...)), s.becomeAccount("second", onEverything(reading...))
	p := s.usePlugin()
	p.issue(first.Config.BearerToken, tomorrow)
	w := s.watching((*scene).command, "web")

	p.issue(second.Config.BearerToken, tomorrow)
	must(t, shared.Client.CoreV1().ServiceAccounts(s.namespace).Delete(t.Context(), first.Name, metav1.DeleteOptions{}))
	asFirst, err := kubernetes.NewForConfig(first.Config)
	must(t, err)
	eventually(t, func() error {
		if _, err := asFirst.AppsV1().Deployments(s.namespace).Get(t.Context(), "web", metav1.GetOptions{}); !apierrors.IsUnauthorized(err) {
			return errors.Join(errors.New("the token is not yet rejected"), err)
		}
		return nil
	})
	s.proxy.EndWatches(proxy.Any, 0) // An open watch outlives its token.
	s.makeReady("web")
	defer logTime(t, "recovery", time.Now())
	w.finishWithNotices(resolver.OutcomeMet, trouble)
}

func TestTokenThatExpires(t *testing.T) {
	t.Parallel()
	eachWay(t, func(t *testing.T, start way) {
		s := newScene(t, "web")
		first, second := s.config.BearerToken, shared.MeasuredConfig().BearerToken
		p, expiry := s.usePlugin(), time.Now().Add(3*time.Second)
		p.issue(first, expiry)
		w := s.watching(start, "web")
		s.awaitSideReads()
		p.issue(second, tomorrow)
		<-time.After(time.Until(expiry))
		expired := s.proxy.Fail(func(r proxy.Request) bool { return r.Header.Get("Authorization") == "Bearer "+first }, http.StatusUnauthorized)
		s.proxy.EndWatches(proxy.Any, 0)
		s.makeReady("web")
		w.finishWithNotices(resolver.OutcomeMet, trouble)
		if expired.Hits() > 0 {
			t.Error("the expired token was sent")
		}
	})
}

func TestPluginThatHangs(t *testing.T) {
	t.Parallel()
	parallel(t, "from the start", func(t *testing.T) {
		eachWay(t, func(t *testing.T, start way) {
			s := newScene(t)
			s.usePlugin()
			w := start(s, noDeadline, "web")
			defer logTime(t, "giving up", time.Now())
			w.wantText(w.finish(resolver.OutcomeError).Error, `credential plugin "sh"`)
		})
	})
	parallel(t, "for a while", func(t *testing.T) {
		s := newScene(t, "web")
		token := s.config.BearerToken
		p := s.usePlugin()
		p.issue(token, tomorrow)
		w := s.watching((*scene).command, "web")
		p.hang()
		end := outages["401"](s.proxy)
		p.awaitHanging()
		end()
		w.await(status.Unknown, "web")
		s.makeReady("web")
		p.issue(token, tomorrow)
		w.finishWithNotices(resolver.OutcomeMet, trouble)
	})
	parallel(t, "up to the deadline", func(t *testing.T) {
		var p plugin
		w, deadline := nearDeadline(t, func(s *scene, timeout time.Duration, names ...string) *wait {
			token := s.config.BearerToken
			p = s.usePlugin()
			p.issue(token, tomorrow)
			return s.command(timeout, names...)
		}, func(s *scene) {
			p.hang()
			outages["401"](s.proxy)
		})
		defer logTime(t, "deadline to end", deadline)
		w.finish(resolver.OutcomeError)
	})
}
