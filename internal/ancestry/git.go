package ancestry

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// environment keeps git, its credential manager and ssh from asking the user for a password or about a host key.
var environment = []string{
	"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=force", "SSH_ASKPASS=false",
}

// git runs a git command in the clone, with the given lines as its input, and returns its output.
func (c *Clone) git(ctx context.Context, input []string, args ...string) (string, error) {
	// Replacement refs are ignored, since the deployer does not see them. With unpackLimit=1 a fetch is stored as one
	// pack, so one that is cut short leaves no partial history.
	options := []string{"--no-replace-objects", "-c", "fetch.unpackLimit=1"}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = c.dir, strings.NewReader(strings.Join(input, "\n")), &stderr
	cmd.Env, cmd.WaitDelay = append(cmd.Environ(), environment...), time.Second
	detach(cmd)
	output, err := cmd.Output()
	if err != nil {
		return "", &gitError{command: args[0], stderr: stderr.String(), cause: cmp.Or(context.Cause(ctx), err)}
	}
	return strings.TrimSpace(string(output)), nil
}

type gitError struct {
	command, stderr string
	cause           error
}

func (e *gitError) Error() string {
	return fmt.Sprintf("git %s: %s", e.command, cmp.Or(strings.Join(strings.Fields(e.stderr), " "), e.cause.Error()))
}

func (e *gitError) Unwrap() error { return e.cause }
