// Command kwait waits until Kubernetes objects are ready, and says why when they are not.
package main

import (
	"os"

	"github.com/kwait/kwait/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
