package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// A job is a program that runs in the background. Those of testscript hide their output until they end, and
// tell only success from failure.
type job struct {
	cmd    *exec.Cmd
	exited chan struct{}
	result error

	stdout, stderr output
	both           output
	awaited        int // the length of both that await has passed
}

type output struct {
	mu      sync.Mutex
	text    strings.Builder
	also    *output
	written chan struct{}
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text.Write(data)
	if o.also != nil {
		return o.also.Write(data)
	}
	select {
	case o.written <- struct{}{}:
	default:
	}
	return len(data), nil
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func start(ts *testscript.TestScript, args []string) {
	s, name := scriptOf(ts), args[0]
	if s.jobs[name] != nil {
		ts.Fatalf("job %s has not been finished", name)
	}
	// testscript gives the script's environment and pending standard input only to the programs that it runs.
	saved := filepath.Join(ts.Getenv("TMPDIR"), name)
	ts.Check(ts.Exec("sh", "-c", `cat >"$0.stdin"; export -p >"$0.env"`, saved))
	cmd := exec.Command("sh", append([]string{"-c", `. "$0.env"; exec "$@" <"$0.stdin"`, saved}, args[1:]...)...)
	j := &job{cmd: cmd, exited: make(chan struct{}), both: output{written: make(chan struct{}, 1)}}
	j.stdout.also, j.stderr.also = &j.both, &j.both
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = ts.MkAbs("."), []string{}, &j.stdout, &j.stderr, time.Second
	s.cluster.Adopt(cmd)
	ts.Check(cmd.Start())
	go func() {
		defer close(j.exited)
		j.result = cmd.Wait()
	}()
	s.jobs[name] = j
	ts.Defer(func() {
		_ = cmd.Process.Kill() // fails only if it has ended already
		<-j.exited
	})
}

func jobNamed(ts *testscript.TestScript, name string) *job {
	j := scriptOf(ts).jobs[name]
	if j == nil {
		ts.Fatalf("no job is named %s", name)
	}
	return j
}

// show makes the output so far that of the current command, for the stdout and stderr checks and for the log.
func (j *job) show(ts *testscript.TestScript) {
	fmt.Fprint(ts.Stdout(), j.stdout.String())
	fmt.Fprint(ts.Stderr(), j.stderr.String())
}

func await(ts *testscript.TestScript, args []string) {
	j, pattern := jobNamed(ts, args[0]), compile(ts, args[1])
	defer j.show(ts)
	timeout := time.After(patience)
	for ended := false; ; {
		if match := pattern.FindStringIndex(j.both.String()[j.awaited:]); match != nil {
			j.awaited += match[1]
			return
		}
		if ended {
			ts.Fatalf("ended with %s before it printed %#q", j.cmd.ProcessState, args[1])
		}
		select {
		case <-j.both.written:
		case <-j.exited:
			ended = true
		case <-timeout:
			ts.Fatalf("has not printed %#q after %s", args[1], patience)
		}
	}
}

func running(ts *testscript.TestScript, args []string) {
	j := jobNamed(ts, args[0])
	defer j.show(ts)
	select {
	case <-j.exited:
		ts.Fatalf("has ended with %s", j.cmd.ProcessState)
	default:
	}
}

func signal(ts *testscript.TestScript, args []string) {
	sig, ok := map[string]os.Signal{"INT": syscall.SIGINT, "TERM": syscall.SIGTERM}[args[1]]
	if !ok {
		ts.Fatalf("unknown signal %s: use INT or TERM", args[1])
	}
	ts.Check(jobNamed(ts, args[0]).cmd.Process.Signal(sig))
}

func finish(ts *testscript.TestScript, args []string) {
	j := jobNamed(ts, args[0])
	defer j.show(ts)
	select {
	case <-j.exited:
	case <-time.After(patience):
		ts.Fatalf("still running after %s", patience)
	}
	delete(scriptOf(ts).jobs, args[0])
	checkExit(ts, j.result, args[1])
}
