package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/kwait/kwait/test/programs"
)

// janitorScript cleans up when its standard input closes. The kernel closes that pipe however this process ends,
// which covers a panic, a test timeout and SIGKILL, where no deferred call runs.
const janitorScript = `
trap '' INT TERM HUP
read -r group
cat >/dev/null
[ -z "$group" ] || kill -s KILL -- "-$group"
rm -rf "$1" || { sleep 1; rm -rf "$1"; }
`

// A processGroup is a folder and the programs that work in it.
type processGroup struct {
	dir       string
	id        int // of the Unix process group, which the first program leads
	janitor   *exec.Cmd
	toJanitor io.WriteCloser
	processes []*process
	close     func() error
}

type process struct {
	name, log string
	cmd       *exec.Cmd
	killed    atomic.Bool
	exited    chan struct{}
}

func newProcessGroup() (*processGroup, error) {
	dir, err := os.MkdirTemp("", "kwait-cluster-")
	if err != nil {
		return nil, err
	}
	g := &processGroup{dir: dir, janitor: exec.Command("sh", "-c", janitorScript, "janitor", dir)}
	g.janitor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of reach of the terminal's Ctrl-C
	if g.toJanitor, err = g.janitor.StdinPipe(); err == nil {
		err = g.janitor.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	g.close = sync.OnceValue(func() error {
		err := errors.Join(g.toJanitor.Close(), g.janitor.Wait())
		for _, p := range g.processes {
			<-p.exited
		}
		return err
	})
	return g, nil
}

func (g *processGroup) adopt(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
}

func (g *processGroup) start(ctx context.Context, name string, args ...string) (*process, error) {
	path, err := programs.Path(ctx, name)
	if err != nil {
		return nil, err
	}
	p := &process{
		name: name, log: filepath.Join(g.dir, name+".log"), cmd: exec.Command(path, args...), exited: make(chan struct{}),
	}
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = g.dir, log, log
	// No kubeconfig, proxy or ETCD_* setting of the user's.
	p.cmd.Env = []string{"HOME=" + g.dir, "TMPDIR=" + g.dir, "KUBECONFIG=" + filepath.Join(g.dir, kubeconfigFile)}
	g.adopt(p.cmd)
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	g.processes = append(g.processes, p)
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // ProcessState keeps the result
	}()
	if g.id == 0 {
		g.id = p.cmd.Process.Pid
		if _, err := fmt.Fprintln(g.toJanitor, g.id); err != nil {
			p.kill()
			return nil, err
		}
	}
	return p, nil
}

func (p *process) kill() {
	p.killed.Store(true)
	_ = p.cmd.Process.Kill() // fails only if it has ended already
	<-p.exited
}

// crashed describes the end of a program that nobody stopped.
func (p *process) crashed() error {
	select {
	case <-p.exited:
	default:
		return nil
	}
	if p.killed.Load() {
		return nil
	}
	const tail = 4000
	log, err := os.ReadFile(p.log)
	log = log[max(0, len(log)-tail):]
	return errors.Join(fmt.Errorf("%s ended with %s:\n%s", p.name, p.cmd.ProcessState, log), err)
}

// await repeats check until it passes, and gives up as soon as a program of the group crashes.
func (g *processGroup) await(ctx context.Context, what string, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		for _, p := range g.processes {
			if err := p.crashed(); err != nil {
				return err
			}
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w: %w", what, ctx.Err(), err)
		}
	}
}

// FreePorts returns unused ports of 127.0.0.1. They are below the range that kernels hand to outgoing connections,
// one of which could otherwise take the API server's port during a restart.
func FreePorts(count int) ([]int, error) {
	const first, last = 20000, 32767
	var ports []int
	for range 1000 {
		port := first + rand.IntN(last-first)
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		if err != nil {
			continue
		}
		defer listener.Close()
		if ports = append(ports, port); len(ports) == count {
			return ports, nil
		}
	}
	return nil, fmt.Errorf("no free port on 127.0.0.1 from %d to %d", first, last)
}

func loopbackURL(scheme string, port int) string {
	return fmt.Sprintf("%s://127.0.0.1:%d", scheme, port)
}
