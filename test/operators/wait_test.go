package operators

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	grace = 10 * time.Second
	// late is how long a deployer that polls is behind the push. An old failure would have ended the wait by then.
	late = grace + 3*time.Second
)

// A verdict is what a wait must come to.
type verdict struct {
	code int
	// truth is the state that justifies the code.
	truth state
	// says are texts that the end of the output must have.
	says []string
}

func passes(deployed state, says ...string) verdict { return verdict{0, deployed, says} }
func fails(broken state, says ...string) verdict    { return verdict{1, broken, says} }

func (r round) isReady(tag string, says ...string) verdict {
	return passes(r.podsAreReady(tag), says...)
}

func (r round) crashes(says ...string) verdict {
	return fails(r.aPodCrashes(), append(says, crashCause)...)
}

// A wait is a run of kwait in the background.
type wait struct {
	round
	want       verdict
	outputFile string
	ended      chan struct{}
	// log waits for the end, and logs the output once.
	log func()
	// code and untrue are set once it has ended. untrue tells why the wanted state did not hold at that moment.
	code   int
	untrue error
}

// expect runs kwait to its end, and checks the verdict.
func (r round) expect(t *testing.T, want verdict, args ...string) {
	t.Helper()
	r.start(t, want, args...).finish(t)
}

// start returns once kwait has printed its first look at the cluster. The arguments may override the usual flags.
func (r round) start(t *testing.T, want verdict, args ...string) *wait {
	w := &wait{round: r, want: want, outputFile: filepath.Join(t.TempDir(), "output"), ended: make(chan struct{})}
	output, err := os.Create(w.outputFile)
	must(t, err)
	defer output.Close()
	common := []string{"-n", r.namespace, "--grace=" + grace.String(), "--timeout=" + waitTimeout.String()}
	cmd := r.command(t, r.kwait, append(common, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.workDir, output, output
	must(t, cmd.Start())
	go func() {
		defer close(w.ended)
		_ = cmd.Wait() // ProcessState keeps the result.
		w.code, w.untrue = cmd.ProcessState.ExitCode(), want.truth(t.Context())
	}()
	w.log = sync.OnceFunc(func() {
		<-w.ended
		t.Logf("kwait %s\n%s", strings.Join(args, " "), w.output(t))
	})
	t.Cleanup(w.log)
	w.awaitOutput(t, "\n")
	return w
}

func (w *wait) output(t *testing.T) string {
	output, err := os.ReadFile(w.outputFile)
	must(t, err)
	return string(output)
}

// A line of progress begins with the time.
var progressLine = regexp.MustCompile(`(?m)^ *\d[\dm]*s `)

// conclusion is the last line of progress and the summary. A cause that only showed on the way has not been reported.
func (w *wait) conclusion(t *testing.T) string {
	parts := progressLine.Split(w.output(t), -1)
	return parts[len(parts)-1]
}

// awaitOutput returns once kwait has printed the text, or has ended.
func (w *wait) awaitOutput(t *testing.T, text string) {
	t.Helper()
	w.await(t, "kwait's output", func(context.Context) error {
		select {
		case <-w.ended:
		default:
			if !strings.Contains(w.output(t), text) {
				return fmt.Errorf("it has not printed %q", text)
			}
		}
		return nil
	})
}

// finish waits for kwait to end, and checks the verdict.
func (w *wait) finish(t *testing.T) {
	t.Helper()
	w.log()
	switch {
	case w.code != w.want.code:
		t.Errorf("wrong verdict: exit code %d, want %d", w.code, w.want.code)
	case w.code == 0 && w.untrue != nil:
		t.Errorf("wrong verdict: it passed too early, since %v", w.untrue)
	default:
		for _, text := range w.want.says {
			if !strings.Contains(w.conclusion(t), text) {
				t.Errorf("the end of the output does not say %q", text)
			}
		}
	}
	// Whatever kwait said, the next step must start from this one's state.
	w.await(t, "the state that the update leads to", w.want.truth)
}
