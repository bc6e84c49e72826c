package faults

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/test/proxy"
)

func TestSignals(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*scene) *wait{
		"waiting": func(s *scene) *wait { return s.watching((*scene).command, "web") },
		"on a dead connection": func(s *scene) *wait {
			w := s.watching((*scene).command, "web")
			s.proxy.Silence()
			return w
		},
		"in an outage": func(s *scene) *wait {
			w := s.watching((*scene).command, "web")
			s.proxy.Refuse()
			w.await(status.Unknown, "web")
			return w
		},
		"in discovery": func(s *scene) *wait {
			hang := s.proxy.Hang(proxy.Discovery)
			w := s.command(noDeadline, "web")
			must(s.t, hang.AwaitHits(soon(s.t), 1))
			return w
		},
		"while a plugin hangs": func(s *scene) *wait {
			p := s.usePlugin()
			w := s.command(noDeadline, "web")
			p.awaitHanging()
			return w
		},
	} {
		for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
			parallel(t, signal.String()+" "+name, func(t *testing.T) {
				w := start(newScene(t, "web"))
				must(t, w.process.cmd.Process.Signal(signal))
				defer logTime(t, "signal to exit", time.Now())
				if w.finish(resolver.OutcomeInterrupted); w.process.exitCode() != code {
					t.Errorf("exit code %d, want %d", w.process.exitCode(), code)
				}
			})
		}
	}
}

// After the deadline no signal ends the last reads, and saving comes after those.
func TestSignalDuringTheLastLogRead(t *testing.T) {
	t.Parallel()
	s, folder := newScene(t), t.TempDir()
	pods := s.cluster.Client.CoreV1().Pods(s.namespace)
	pod, err := pods.Create(t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "web"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app:1"}}},
	}, metav1.CreateOptions{})
	must(t, err)
	pod.Status.Phase, pod.Status.ContainerStatuses = corev1.PodRunning, []corev1.ContainerStatus{{
		Name: "app", RestartCount: 1,
		State:                corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}},
		LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1}},
	}}
	_, err = pods.UpdateStatus(t.Context(), pod, metav1.UpdateOptions{})
	must(t, err)

	hang := s.proxy.Hang(proxy.Resource("pods/log"))
	w := s.kwait("pod/web", "--timeout=3s", "--grace=1h", "--save", folder)
	must(t, hang.AwaitHits(soon(t), 1))
	must(t, w.process.cmd.Process.Signal(syscall.SIGTERM))
	w.finish(resolver.OutcomeTimeout)
	w.wantText(w.process.stderr.String(), "saved to")
	_, err = os.Stat(filepath.Join(folder, "report.md"))
	must(t, err)
}

func closedPipe(t *testing.T) *os.File {
	t.Helper()
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	t.Cleanup(func() { _ = writer.Close() })
	return writer
}

// fullPipe has a reader that never reads, and no room for a byte.
func fullPipe(t *testing.T) *os.File {
	t.Helper()
	reader, writer, err := os.Pipe()
	must(t, err)
	t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	raw, err := writer.SyscallConn()
	must(t, err)
	must(t, raw.Control(func(fd uintptr) {
		for err == nil || errors.Is(err, syscall.EINTR) {
			_, err = syscall.Write(int(fd), []byte{0}) // os.Pipe does not block.
		}
	}))
	if !errors.Is(err, syscall.EAGAIN) {
		t.Fatal(err)
	}
	return writer
}

func TestStandardOutputThatTakesNothing(t *testing.T) {
	t.Parallel()
	for name, pipe := range map[string]func(*testing.T) *os.File{"closed": closedPipe, "blocked": fullPipe} {
		for ending, test := range map[string]struct {
			end  func(*scene, *process)
			code int
		}{
			"ready":   {func(s *scene, _ *process) { s.makeReady("web") }, 0},
			"failed":  {func(s *scene, _ *process) { s.makeFail("web") }, 1},
			"SIGTERM": {func(s *scene, p *process) { must(s.t, p.cmd.Process.Signal(syscall.SIGTERM)) }, 143},
		} {
			parallel(t, name+" until "+ending, func(t *testing.T) {
				s, report := newScene(t, "web"), filepath.Join(t.TempDir(), "junit.xml")
				p := s.start(pipe(t), "deployment/web", "--junit", report)
				s.awaitSideReads() // So it has judged the Deployment, and had something to print.
				test.end(s, p)
				defer logTime(t, "the exit", time.Now())
				if p.exitCode() != test.code {
					t.Errorf("exit code %d, want %d: %s", p.exitCode(), test.code, &p.stderr)
				}
				if written, err := os.ReadFile(report); !strings.Contains(string(written), "deployment/web") {
					t.Errorf("the report is %q: %v", written, err)
				}
			})
		}
	}
}
