// Command demo deploys the example application to a test cluster, then a bad release of it, and runs kwait on both.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/programs"
)

var steps = []struct {
	say, command string
	exitCode     int
}{
	{"Deploy the application, and follow its migration.", "kubectl create namespace shop", 0},
	{"", "kubectl apply -n shop -f examples/shop", 0},
	{"", "kwait -n shop -f examples/shop --follow-logs", 0},
	{"Deploy a release that crashes. kwait gives it 30 seconds to heal.", "kubectl apply -n shop -f examples/bad-release", 0},
	{"", "kwait -n shop -f examples/bad-release", 1},
}

func main() {
	log.SetFlags(0)
	if err := demo(); err != nil {
		log.Fatal("demo: ", err)
	}
}

func demo() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	fmt.Println("# Start a local control plane with simulated nodes, and build kwait.")
	c, err := cluster.Start(ctx, cluster.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Stop()) }()
	kwait, kwaitErr := programs.Kwait(ctx, c.Dir())
	kubectl, kubectlErr := programs.Path(ctx, "kubectl")
	checkout, checkoutErr := programs.Checkout(ctx)
	if err := errors.Join(kwaitErr, kubectlErr, checkoutErr); err != nil {
		return err
	}
	paths := map[string]string{"kwait": kwait, "kubectl": kubectl}

	for _, step := range steps {
		if step.say != "" {
			fmt.Println("\n#", step.say)
		}
		fmt.Println("$", step.command)
		words := strings.Fields(step.command)
		cmd := exec.CommandContext(ctx, paths[words[0]], words[1:]...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = checkout, os.Stdout, os.Stderr
		// Only the terminal's settings pass: nothing of the user's kubectl, and no CI runner to annotate.
		cmd.Env = []string{"HOME=" + c.Dir(), "KUBECONFIG=" + c.Kubeconfig(), "TERM=" + os.Getenv("TERM"), "NO_COLOR=" + os.Getenv("NO_COLOR")}
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that kwait restores the terminal
		err := cmd.Run()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if cmd.ProcessState.ExitCode() != step.exitCode {
			return errors.Join(fmt.Errorf("%s: want exit code %d", step.command, step.exitCode), err)
		}
		if words[0] == "kwait" {
			fmt.Printf("$ echo $?\n%d\n", cmd.ProcessState.ExitCode())
		}
	}
	return nil
}
