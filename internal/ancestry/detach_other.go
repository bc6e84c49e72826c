//go:build !unix

package ancestry

import "os/exec"

// detach does nothing where there are no sessions. The environment alone then keeps git from prompting.
func detach(*exec.Cmd) {}
