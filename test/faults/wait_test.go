package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/pkg/printer"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// noDeadline is longer than any test's patience.
const noDeadline = time.Hour

// line is a line of JSON output.
type line struct {
	Type      resolver.EventType
	Resource  resource
	Notice    string
	Outcome   resolver.Outcome
	Error     string
	Resources []resource
	Notices   []string
}

type resource struct {
	Name, Basis, Message string
	Status               status.Status
}

// A wait is a run of the command or the library. Both are heard as JSON lines, so one test serves both.
type wait struct {
	t     *testing.T
	lines chan line
	heard []line
	// statuses holds the latest heard of each name.
	statuses map[string]status.Status

	// process is nil for the library.
	process *process
}

// A way starts a wait for Deployments.
type way func(s *scene, timeout time.Duration, names ...string) *wait

var ways = map[string]way{"command": (*scene).command, "library": (*scene).library}

// eachWay runs a test once for the command and once for the library.
func eachWay(t *testing.T, test func(*testing.T, way)) {
	t.Helper()
	for name, start := range ways {
		parallel(t, name, func(t *testing.T) { test(t, start) })
	}
}

func (s *scene) command(timeout time.Duration, names ...string) *wait {
	s.t.Helper()
	return s.kwait(append([]string{"--timeout=" + timeout.String(), "deployments"}, names...)...)
}

func (s *scene) library(timeout time.Duration, names ...string) *wait {
	s.t.Helper()
	r, err := resolver.NewForConfig(s.config, resolver.Options{NoticeEvents: true})
	must(s.t, err)
	return s.waitWith(r, timeout, names...)
}

// plainLibrary has a client of the caller's own, with all of client-go's defaults.
func (s *scene) plainLibrary(timeout time.Duration, names ...string) *wait {
	s.t.Helper()
	c, err := client.NewWithWatch(s.config, client.Options{})
	must(s.t, err)
	return s.waitWith(resolver.New(c, c.RESTMapper(), resolver.Options{NoticeEvents: true}), timeout, names...)
}

func (s *scene) ids(names ...string) []resolver.ResourceIdentifier {
	ids := make([]resolver.ResourceIdentifier, len(names))
	for i, name := range names {
		ids[i] = resolver.ResourceIdentifier{GroupKind: schema.GroupKind{Group: "apps", Kind: "Deployment"}, Namespace: s.namespace, Name: name}
	}
	return ids
}

func (s *scene) waitWith(r *resolver.Resolver, timeout time.Duration, names ...string) *wait {
	ctx, cancel := context.WithTimeout(s.t.Context(), timeout)
	reader, writer := io.Pipe()
	go func() {
		defer cancel()
		defer writer.Close()
		asJSON := printer.NewJSON(writer, printer.Options{})
		for event := range r.WaitForStatus(ctx, s.ids(names...)) {
			_ = asJSON.Print(event) // It fails once the test is over.
		}
	}()
	return listen(s.t, reader)
}

func (s *scene) kwait(args ...string) *wait {
	s.t.Helper()
	reader, writer := io.Pipe()
	w := listen(s.t, reader)
	w.process = s.start(writer, append(args, "-o", "json")...)
	go func() {
		<-w.process.exited
		_ = writer.Close()
	}()
	return w
}

func listen(t *testing.T, output io.ReadCloser) *wait {
	t.Helper()
	w := &wait{t: t, lines: make(chan line, 10_000), statuses: map[string]status.Status{}}
	go func() {
		defer close(w.lines)
		defer output.Close()
		for decoder := json.NewDecoder(output); ; {
			var next line
			if decoder.Decode(&next) != nil {
				return
			}
			w.lines <- next
		}
	}()
	return w
}

// hearUntil reads until done, and tells false if the output ends first.
func (w *wait) hearUntil(done func() bool) bool {
	w.t.Helper()
	for ctx := soon(w.t); !done(); {
		select {
		case next, open := <-w.lines:
			if !open {
				return false
			}
			if w.heard = append(w.heard, next); next.Type == resolver.ResourceEvent {
				w.statuses[next.Resource.Name] = next.Resource.Status
			}
		case <-ctx.Done():
			w.t.Fatalf("still waiting, after:%s", w)
		}
	}
	return true
}

func (w *wait) reaches(want status.Status, names ...string) bool {
	w.t.Helper()
	return w.hearUntil(func() bool {
		return !slices.ContainsFunc(names, func(name string) bool { return w.statuses[name] != want })
	})
}

func (w *wait) await(want status.Status, names ...string) {
	w.t.Helper()
	if !w.reaches(want, names...) {
		w.t.Fatalf("the wait ended before %q were %s:%s", names, want, w)
	}
}

func (w *wait) count(kind resolver.EventType) int {
	return len(slices.DeleteFunc(slices.Clone(w.heard), func(l line) bool { return l.Type != kind }))
}

func (w *wait) awaitNotices(count int) {
	w.t.Helper()
	if !w.hearUntil(func() bool { return w.count(resolver.NoticeEvent) >= count }) {
		w.t.Fatalf("the wait ended before notice %d:%s", count, w)
	}
}

var exitCodes = map[resolver.Outcome][]int{
	resolver.OutcomeMet: {0}, resolver.OutcomeFailed: {1}, resolver.OutcomeTimeout: {3}, resolver.OutcomeError: {4},
	resolver.OutcomeInterrupted: {130, 143},
}

// finish checks the outcome, and that one summary, the last line, and the exit code tell it. It gives the summary.
func (w *wait) finish(want resolver.Outcome) line {
	w.t.Helper()
	w.hearUntil(func() bool { return false })
	if w.count(resolver.SummaryEvent) != 1 || w.heard[len(w.heard)-1].Outcome != want {
		w.t.Fatalf("want one last summary that says %s:%s", want, w)
	}
	if w.process != nil && !slices.Contains(exitCodes[want], w.process.exitCode()) {
		w.t.Fatalf("exit code %d:%s", w.process.exitCode(), w)
	}
	if w.process != nil && want == resolver.OutcomeMet && w.process.stderr.Len() > 0 {
		w.t.Errorf("want nothing on standard error:%s", w)
	}
	return w.heard[len(w.heard)-1]
}

// finishWithNotices also checks that there is one notice for each text, and no other.
func (w *wait) finishWithNotices(want resolver.Outcome, texts ...string) line {
	w.t.Helper()
	summary := w.finish(want)
	if len(summary.Notices) != len(texts) || w.count(resolver.NoticeEvent) != len(texts) {
		w.t.Errorf("want %d notices:%s", len(texts), w)
	}
	w.wantText(strings.Join(summary.Notices, "\n"), texts...)
	return summary
}

func (w *wait) wantText(got string, texts ...string) {
	w.t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			w.t.Errorf("want %q in %q:%s", text, got, w)
		}
	}
}

func (w *wait) String() string {
	var text strings.Builder
	for _, l := range w.heard {
		switch l.Type {
		case resolver.ResourceEvent:
			fmt.Fprintf(&text, "\n%s is %s: %s", l.Resource.Name, l.Resource.Status, l.Resource.Message)
		case resolver.NoticeEvent:
			fmt.Fprintf(&text, "\nnotice: %s", l.Notice)
		case resolver.SummaryEvent:
			fmt.Fprintf(&text, "\nsummary: %s %s", l.Outcome, l.Error)
		}
	}
	if w.process != nil && w.process.hasExited() {
		fmt.Fprintf(&text, "\nstandard error: %s", &w.process.stderr)
	}
	return text.String()
}

type process struct {
	t      *testing.T
	cmd    *exec.Cmd
	stderr bytes.Buffer
	exited chan struct{}
}

// start runs the command with the scene's config, and nothing of the user's.
func (s *scene) start(stdout io.Writer, args ...string) *process {
	s.t.Helper()
	path, err := kwaitPath()
	must(s.t, err)
	home := s.t.TempDir()
	kubeconfig := filepath.Join(home, "kubeconfig")
	must(s.t, clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: "test",
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test", Namespace: s.namespace}},
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: s.config.Host, CertificateAuthorityData: s.config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: s.config.BearerToken, Exec: s.config.ExecProvider}},
	}, kubeconfig))

	p := &process{t: s.t, cmd: exec.CommandContext(s.t.Context(), path, args...), exited: make(chan struct{})}
	p.cmd.Env = []string{"HOME=" + home, "KUBECONFIG=" + kubeconfig, "PATH=/usr/bin:/bin", "GORACE=atexit_sleep_ms=0"}
	p.cmd.Stdout, p.cmd.Stderr = stdout, &p.stderr
	s.cluster.Adopt(p.cmd)
	must(s.t, p.cmd.Start())
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // ProcessState keeps the result.
	}()
	return p
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// exitCode waits until the process has exited and nothing holds its streams open.
func (p *process) exitCode() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-soon(p.t).Done():
		p.t.Fatal("kwait did not exit")
	}
	return p.cmd.ProcessState.ExitCode()
}

// watching starts a wait for Deployments that are not ready, and returns once it has said so and watches each.
func (s *scene) watching(start way, names ...string) *wait {
	s.t.Helper()
	w := start(s, noDeadline, names...)
	w.await(status.InProgress, names...)
	must(s.t, s.proxy.AwaitWatches(soon(s.t), deployments, len(names)))
	return w
}

// nearDeadline starts a wait with a short timeout for a Deployment "web", which is not ready, and disturbs it once
// it watches, unless disturb is nil. If the machine was too slow for that, it starts afresh with a longer timeout.
func nearDeadline(t *testing.T, start way, disturb func(*scene)) (w *wait, deadline time.Time) {
	t.Helper()
	for timeout := 4 * time.Second; timeout < patience; timeout *= 2 {
		s := newScene(t, "web")
		_, err := kwaitPath()
		must(t, err)
		deadline = time.Now().Add(timeout)
		w = start(s, timeout, "web")
		ctx, cancel := context.WithDeadline(t.Context(), deadline.Add(-2*time.Second))
		if w.reaches(status.InProgress, "web") && disturb != nil && s.proxy.AwaitWatches(ctx, deployments, 1) == nil {
			disturb(s)
		}
		inTime := ctx.Err() == nil && w.statuses["web"] == status.InProgress
		if cancel(); inTime {
			return w, deadline
		}
	}
	t.Fatalf("the wait never got under way:%s", w)
	return nil, time.Time{}
}
