package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/rulebook"
	"github.com/kwait/kwait/internal/safetext"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/status/rules"
)

func newRulesCommand(s streams) *cobra.Command {
	var files []string
	command := &cobra.Command{
		Use:   "rules [KIND | KIND.GROUP | GROUP | PROJECT]...",
		Short: "List the rules for custom kinds, or print some to copy",
		Example: `  kwait rules                           # the catalogue
  kwait rules certificate > rules.yaml  # a rule to change and give to --rules
  kwait rules --rules rules.yaml        # check a file, and list its rules first`,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			_, all, _ := allRules(nil)
			return ruleNames(all), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, names []string) error {
			book, all, err := allRules(files)
			if err != nil {
				return err
			}
			if len(names) == 0 {
				return listRules(s.out, all)
			}
			return printRules(s.out, book, all, names)
		},
	}
	command.Flags().StringArrayVar(&files, "rules", nil,
		"Add the rules in `FILE`, ahead of the built-in ones (repeatable)")
	return command
}

func allRules(files []string) (*rulebook.Book, []*rulebook.Rule, error) {
	set, err := loadRules(files)
	if err != nil {
		return nil, nil, err
	}
	book := (*rulebook.Book)(set)
	catalogue, err := book.Catalogue()
	return book, append(book.UserRules(), catalogue...), err
}

func listRules(w io.Writer, all []*rulebook.Rule) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "FROM\tKIND\tGROUP\tRULE\tCHECKED")
	for _, rule := range all {
		from := safetext.Line(cmp.Or(rule.Project, fmt.Sprintf("%s:%d", rule.File, rule.Line)))
		kinds := rule.Kinds
		if len(kinds) == 0 {
			kinds = []string{"*"}
		}
		group, checked := cmp.Or(rule.Group, "core"), safetext.Line(cmp.Or(rule.Checked, "-"))
		for _, kind := range kinds {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", from, kind, group, outline(rule), checked)
		}
	}
	_, _ = fmt.Fprintln(table, "\nKubernetes's own kinds are built in. "+
		"Conventions judge every other kind, and what a rule leaves open.")
	return table.Flush()
}

// outline names what a rule decides.
func outline(rule *rulebook.Rule) string {
	var parts []string
	if rule.NoStatus {
		parts = append(parts, "needs no status")
	}
	for _, e := range rule.Expressions() {
		if e != rule.Message {
			parts = append(parts, e.Key)
		}
	}
	if rule.HasPods() {
		parts = append(parts, "pods")
	}
	if len(rule.ExplainedBy) > 0 {
		parts = append(parts, "explainedBy")
	}
	return cmp.Or(strings.Join(parts, ", "), "needs a status")
}

func printRules(w io.Writer, book *rulebook.Book, all []*rulebook.Rule, names []string) error {
	var chosen []*rulebook.Rule
	for _, name := range names {
		found := rulesNamed(book, all, name)
		if len(found) == 0 {
			return noRule(all, name)
		}
		for _, rule := range found {
			if !slices.Contains(chosen, rule) {
				chosen = append(chosen, rule)
			}
		}
	}
	file, err := rulebook.Format(chosen)
	if err == nil {
		_, err = io.WriteString(w, safetext.Block(file))
	}
	return err
}

// rulesNamed returns all the rules of a project or a group. For a kind, it returns only the rule that would judge it.
func rulesNamed(book *rulebook.Book, all []*rulebook.Rule, name string) []*rulebook.Rule {
	name = strings.ToLower(name)
	kind, group, _ := strings.Cut(name, ".")
	var found []*rulebook.Rule
	add := func(kind, group string) {
		// The catalogue has been read, so there is no error.
		if rule, _ := book.Find(schema.GroupKind{Group: group, Kind: kind}); rule != nil {
			found = append(found, rule)
		}
	}
	for _, rule := range all {
		if name != "" && (rule.Project == name || rule.Group == name) {
			found = append(found, rule)
		}
		for _, own := range rule.Kinds {
			plural := argument.Guess(schema.GroupKind{Kind: own}).Plural
			if (strings.EqualFold(own, kind) || plural == kind) && (group == "" || group == rule.Group) {
				add(own, rule.Group)
			}
		}
	}
	if len(found) == 0 && group != "" {
		add(kind, group)
	}
	return found
}

func noRule(all []*rulebook.Rule, name string) error {
	if closest := text.Closest(ruleNames(all), strings.ToLower(name)); closest != "" {
		return fmt.Errorf("no rule for %q; %s", name, text.DidYouMean(closest))
	}
	return fmt.Errorf(`no rule for %q, so it is built in or judged by conventions; `+
		`"kwait explain -f" shows how, and "kwait rules" lists the rules`, name)
}

func ruleNames(all []*rulebook.Rule) []string {
	var names []string
	for _, rule := range all {
		if rule.Project != "" {
			names = append(names, rule.Project)
		}
		for _, kind := range rule.Kinds {
			names = append(names, strings.ToLower(kind))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// loadRules returns the catalogue, with the rules of these files ahead of it.
func loadRules(paths []string) (*rules.Set, error) {
	set := rules.Catalogue()
	return set, addRules(set, paths)
}

func addRules(set *rules.Set, paths []string) error {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return fmt.Errorf("cannot read the rules in %s: %w; check the path", path, withoutPath(err))
		}
		err = set.Load(path, file)
		_ = file.Close()
		if err != nil {
			return err
		}
	}
	return nil
}
