package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const (
	groupAnnotation = "group"
	helpWidth       = 100

	groupTargets    = "What to wait for"
	groupGoal       = "When it is done"
	groupWaiting    = "How to wait"
	groupOutput     = "Output"
	groupCluster    = "Cluster"
	groupOther      = "Other flags"
	groupConnection = "Connection flags, as in kubectl"
	groupIgnored    = "Accepted for kubectl's sake, with no effect"
)

// helpGroups are the groups of flags that --help lists. kwait options lists the others.
var helpGroups = []string{groupTargets, groupGoal, groupWaiting, groupOutput, groupCluster, groupOther}

// inGroup calls define, and puts the flags that it adds under one heading of the help.
func inGroup(flags *pflag.FlagSet, group string, define func(*pflag.FlagSet)) {
	added := pflag.NewFlagSet(group, pflag.ContinueOnError)
	added.SortFlags, flags.SortFlags = false, false
	define(added)
	added.VisitAll(func(flag *pflag.Flag) {
		_ = added.SetAnnotation(flag.Name, groupAnnotation, []string{group})
		flag.Hidden = group == groupIgnored
		flags.AddFlag(flag)
	})
}

func flagsOf(command *cobra.Command, group string) []*pflag.Flag {
	var found []*pflag.Flag
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if groupOf(flag) == group {
			found = append(found, flag)
		}
	})
	return found
}

// groupOf returns "" for a flag that the help does not list.
func groupOf(flag *pflag.Flag) string {
	if group, grouped := flag.Annotations[groupAnnotation]; grouped {
		return group[0]
	}
	if flag.Hidden || flag.Name == "help" || flag.Name == "version" {
		return ""
	}
	return groupOther
}

// describeFlag returns the parts of a flag's line in the help.
func describeFlag(flag *pflag.Flag) (syntax, usage, initial string) {
	placeholder, usage := pflag.UnquoteUsage(flag)
	syntax = "--" + flag.Name
	if flag.Shorthand != "" {
		syntax = "-" + flag.Shorthand + ", " + syntax
	}
	if flag.NoOptDefVal == "" {
		syntax += " " + strings.ToUpper(strings.TrimSuffix(placeholder, "Array"))
	} else if flag.DefValue == "true" {
		syntax += "[=false]"
	}
	switch flag.DefValue {
	case "", "false", "0", "[]":
		return syntax, usage, ""
	}
	return syntax, usage, flag.DefValue
}

func groupsInHelp(command *cobra.Command) []string {
	// A command that takes the flags of a wait need not repeat them.
	if command.HasParent() && command.Flags().Lookup("timeout") != nil {
		return []string{groupOther}
	}
	return helpGroups
}

func helpText(command *cobra.Command) string {
	var help strings.Builder
	if command.Long != "" {
		fmt.Fprintln(&help, strings.TrimSpace(command.Long))
	} else {
		fmt.Fprintln(&help, command.Short+".")
	}
	if command.Example != "" {
		fmt.Fprintf(&help, "\nExamples:\n%s\n", strings.TrimRight(command.Example, "\n"))
	}
	fmt.Fprintf(&help, "\nUsage:\n  %s\n", command.UseLine())
	for _, group := range groupsInHelp(command) {
		writeFlags(&help, group, flagsOf(command, group))
	}
	if command.HasAvailableSubCommands() {
		fmt.Fprint(&help, "\nCommands:\n")
		for _, sub := range command.Commands() {
			if sub.IsAvailableCommand() {
				writeEntry(&help, 14, sub.Name(), sub.Short)
			}
		}
	}
	if !command.HasParent() {
		fmt.Fprint(&help, "\nExit codes:\n")
		for _, exit := range exitCodes {
			writeEntry(&help, 14, exit.code, exit.meaning)
		}
	}
	return help.String()
}

func writeFlags(help *strings.Builder, group string, flags []*pflag.Flag) {
	if len(flags) > 0 {
		fmt.Fprintf(help, "\n%s:\n", group)
	}
	for _, flag := range flags {
		syntax, usage, initial := describeFlag(flag)
		if flag.Shorthand == "" {
			syntax = "    " + syntax
		}
		if initial != "" {
			usage += " (default " + initial + ")"
		}
		writeEntry(help, 31, syntax, usage)
	}
}

// writeEntry wraps the text in a column of its own.
func writeEntry(help *strings.Builder, column int, term, text string) {
	line := fmt.Sprintf("  %-*s", column-3, term)
	for i, word := range strings.Fields(text) {
		if len(line)+1+len(word) > helpWidth || i == 0 && len(line) >= column {
			fmt.Fprintln(help, line)
			line = strings.Repeat(" ", column-1)
		}
		line += " " + word
	}
	fmt.Fprintln(help, strings.TrimRight(line, " "))
}

// optionsText lists the flags that --help leaves out.
func optionsText(root *cobra.Command) string {
	var help strings.Builder
	for _, group := range []string{groupConnection, groupIgnored} {
		writeFlags(&help, group, flagsOf(root, group))
	}
	return strings.TrimLeft(help.String(), "\n")
}
