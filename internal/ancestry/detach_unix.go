//go:build unix

package ancestry

import (
	"os/exec"
	"syscall"
)

// detach returns git a session of its own, in which nothing can prompt on the terminal, and which ends as a whole with
// the context. SIGTERM lets git remove its lock files.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
