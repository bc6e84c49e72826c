package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Scripts rely on every line of this file. Add a release's new flags to it, and never change or remove a line.
const releasedFlags = "testdata/released-flags.txt"

func TestTheReleasedFlagsStillHold(t *testing.T) {
	root := newRootCommand(streams{})
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	current := map[string]bool{}
	addSpellings(current, root)

	released, err := os.ReadFile(releasedFlags)
	must(t, err)
	for line := range strings.Lines(string(released)) {
		if line = strings.TrimSpace(line); !current[line] {
			t.Errorf("released, and now gone or changed: %s", line)
		}
	}
}

// addSpellings adds a line for the default of each flag, for its shorthand, and for what it means with no value.
func addSpellings(lines map[string]bool, command *cobra.Command) {
	command.InitDefaultHelpFlag()
	command.InitDefaultVersionFlag()
	add := func(flag *pflag.Flag) {
		name := command.CommandPath() + " --" + flag.Name
		line := fmt.Sprintf("%s default=%q", name, flag.DefValue)
		if flag.NoOptDefVal != "" {
			line += fmt.Sprintf(" alone=%q", flag.NoOptDefVal)
		}
		lines[line] = true
		if flag.Shorthand != "" {
			lines[name+" short=-"+flag.Shorthand] = true
		}
	}
	command.LocalFlags().VisitAll(add)
	command.InheritedFlags().VisitAll(add)
	for _, child := range command.Commands() {
		addSpellings(lines, child)
	}
}
