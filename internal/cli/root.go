// Package cli is the kwait command: flags, the connection, signals, where
// output goes, and exit codes.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	controllerlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/kwait/kwait/internal/safetext"
)

//go:generate go test . -run TestTheReferenceIsUpToDate -update

// streams are standard input, output and error.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

// tell writes each message to standard error as one safe line, unless that stream is blocked.
func (s streams) tell(ctx context.Context, messages ...string) {
	var lines string
	for _, message := range messages {
		lines += safetext.Line("kwait: "+message) + "\n"
	}
	if lines != "" {
		writeOrGiveUp(ctx, s.err, lines)
	}
}

// Main runs the command with the arguments and streams of the process, and
// gives its exit code. It may leave goroutines behind that are stuck in a read
// or a write, so the process must exit next.
func Main() int {
	// The libraries' log lines would break the table, and repeat what kwait's notices say better.
	klog.SetLogger(logr.Discard())
	controllerlog.SetLogger(logr.Discard())
	cobra.MousetrapHelpText = ""

	ctx, stop := notifyContext(context.Background())
	defer stop()
	return execute(ctx, os.Args, streams{in: os.Stdin, out: os.Stdout, err: os.Stderr})
}

func execute(ctx context.Context, argv []string, s streams) int {
	root := newRootCommand(s)
	arguments := normalize(argv[1:])
	// kubectl runs a plugin under one name, and asks it for completions under another.
	switch program := filepath.Base(argv[0]); {
	case strings.HasPrefix(program, "kubectl-"):
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl kwait"}
	case strings.HasPrefix(program, "kubectl_complete-"):
		arguments = append([]string{cobra.ShellCompRequestCmd}, arguments...)
	case strings.HasPrefix(program, "helm-"):
		makeHelmPlugin(root)
	}
	root.SetArgs(arguments)

	code, message := describe(abandonAfterSignal(ctx, root.ExecuteContext))
	if message != "" {
		writeOrGiveUp(ctx, s.err, "kwait: "+safetext.Block(message)+"\n")
	}
	return code
}

func newRootCommand(s streams) *cobra.Command {
	root := newWaitCommand(s)
	root.Version = buildVersion()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetIn(s.in)
	root.SetOut(s.out)
	root.SetErr(s.err)
	root.SetVersionTemplate("kwait {{.Version}}\n")
	root.SetFlagErrorFunc(explainFlagError)
	root.SetHelpFunc(func(command *cobra.Command, _ []string) {
		_, _ = fmt.Fprint(command.OutOrStdout(), helpText(command))
	})
	root.AddCommand(
		newExplainCommand(s), newRulesCommand(s), newRBACCommand(s),
		newTextCommand("options", "List the rarer flags of kubectl that kwait takes too, such as --as and --token",
			func() string { return optionsText(root) }),
		newTextCommand("version", "Print the version", func() string { return "kwait " + root.Version + "\n" }),
	)
	return root
}

// newTextCommand returns a command that takes no arguments, and only prints a text.
func newTextCommand(name, description string, text func() string) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: description, Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := io.WriteString(command.OutOrStdout(), text())
			return err
		},
	}
}
