package operators

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"

	"github.com/kwait/kwait/test/programs"
)

// checkIsolation returns an error unless loopback is this process's only network.
func checkIsolation() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the network interface %s is up", i.Name)
		}
	}
	return err
}

// restartIsolated replaces this process with itself in a new network namespace, and returns only if that fails.
// Nothing can be downloaded in there, so it first installs what the tests of Argo CD need. make test-operators has
// installed the other operators.
func restartIsolated() error {
	ctx := context.Background()
	for _, name := range []string{"etcd", "kube-apiserver", "kwok"} {
		if _, err := programs.Path(ctx, name); err != nil {
			return err
		}
	}
	if _, err := programs.Redis(ctx); err != nil {
		return err
	}
	if output, err := exec.Command("go", "-C", "../..", "mod", "download").CombinedOutput(); err != nil {
		return fmt.Errorf("downloading kwait's dependencies: %w\n%s", err, output)
	}
	unshare, err := exec.LookPath("unshare")
	if err != nil {
		return fmt.Errorf("it takes Linux: %w", err)
	}
	args := []string{"unshare", "--map-root-user", "--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}
	return syscall.Exec(unshare, append(args, os.Args...), os.Environ())
}
