package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/manifest"
	"github.com/kwait/kwait/internal/text"
)

// inputFlags say which manifests to read.
type inputFlags struct {
	filenames, kustomizations []string
	recursive                 bool
	selector                  selectorValue
}

func (f *inputFlags) bind(flags *pflag.FlagSet) {
	inGroup(flags, groupTargets, func(flags *pflag.FlagSet) {
		flags.VarP((*pathsValue)(&f.filenames), "filename", "f",
			"Read manifests from `PATH`: a file, a glob, a directory, a URL, or - (repeatable)")
		flags.BoolVarP(&f.recursive, "recursive", "R", false, "Read the subfolders of -f too")
		flags.StringArrayVarP(&f.kustomizations, "kustomize", "k", nil, "Build the kustomization in `DIR` (repeatable)")
		flags.VarP(&f.selector, "selector", "l", "Keep the objects whose `LABELS` match, such as app=web")
		_ = cobra.MarkFlagDirname(flags, "kustomize")
	})
}

func (f *inputFlags) hasManifests() bool {
	return len(f.filenames)+len(f.kustomizations) > 0
}

func (f *inputFlags) readsStdin() bool {
	return slices.Contains(f.filenames, "-") || slices.Contains(f.filenames, "/dev/stdin")
}

// options returns the options to read the manifests with. All comparison with live objects is off in them, so a caller
// that wants it must set the checks.
func (f *inputFlags) options(s streams) manifest.Options {
	options := manifest.Options{
		Filenames: f.filenames, Recursive: f.recursive, Kustomizations: f.kustomizations, Stdin: s.in,
	}
	options.Selector, options.Checks.IgnoreImages = f.selector.parsed, true
	return options
}

// pathsValue is a flag's comma-separated list of paths. Unlike pflag's slices it does not split an existing path that
// has a comma, and it keeps an empty value, which comes from an unset variable and must be refused.
type pathsValue []string

func (v *pathsValue) Set(text string) error {
	if _, err := os.Stat(text); err == nil {
		*v = append(*v, text)
	} else {
		*v = append(*v, strings.Split(text, ",")...)
	}
	return nil
}

func (v *pathsValue) String() string { return strings.Join(*v, ",") }
func (v *pathsValue) Type() string   { return "stringArray" }

// selectorValue is a label selector. An empty one counts as none.
type selectorValue struct {
	text   string
	parsed labels.Selector
}

func (v *selectorValue) Set(text string) error {
	parsed, err := labels.Parse(text)
	if err != nil {
		return fmt.Errorf("%w; write it like app=web,tier!=db or 'app in (web,api)'", err)
	}
	if *v = (selectorValue{}); !parsed.Empty() {
		*v = selectorValue{text: text, parsed: parsed}
	}
	return nil
}

func (v *selectorValue) String() string { return v.text }
func (v *selectorValue) Type() string   { return "string" }

// choiceValue is a flag that takes one of a few values. The first is the default.
type choiceValue struct {
	chosen  *string
	choices []string
}

func choiceVar(flags *pflag.FlagSet, chosen *string, name, shorthand string, choices []string, usage string) {
	*chosen = choices[0]
	usage += ". One of " + strings.Join(choices, ", ")
	flags.VarP(choiceValue{chosen: chosen, choices: choices}, name, shorthand, usage)
}

func (v choiceValue) Set(text string) error {
	if text == "" {
		text = v.choices[0]
	}
	if !slices.Contains(v.choices, text) {
		return fmt.Errorf("choose one of %s", strings.Join(v.choices, ", "))
	}
	*v.chosen = text
	return nil
}

func (v choiceValue) String() string { return *v.chosen }
func (v choiceValue) Type() string   { return "string" }

// durationValue differs from pflag's duration in that its error says how to write a time, and its default is shown as
// 5m rather than 5m0s.
type durationValue struct {
	duration      *time.Duration
	text          string
	allowNegative bool
}

func (v *durationValue) Set(text string) error {
	parsed, err := time.ParseDuration(text)
	switch {
	case err != nil:
		return errors.New("write a time with its unit, such as 90s, 5m or 1h")
	case parsed < 0 && !v.allowNegative:
		return errors.New("the time cannot be negative")
	}
	*v.duration, v.text = parsed, text
	return nil
}

func (v *durationValue) String() string { return v.text }
func (v *durationValue) Type() string   { return "duration" }

// normalize rewrites the spellings that cobra would misread. It lets -v stand
// alone and still takes kubectl's "-v 6" and "-v6", and it keeps "-Rf rbac" from
// being taken for a command.
func normalize(arguments []string) []string {
	isLevel := func(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
	normal := []string{} // Given nil, cobra would read os.Args.
	for i := 0; i < len(arguments); i++ {
		switch next := arguments[i]; {
		case (next == "-v" || next == "--v") && i+1 < len(arguments) && isLevel(arguments[i+1]):
			i++
			normal = append(normal, "-v="+arguments[i])
		case strings.HasPrefix(next, "-v") && isLevel(next[2:]):
			normal = append(normal, "-v="+next[2:])
		case next == "-Rf":
			normal = append(normal, "-R", "-f")
		default:
			normal = append(normal, next)
		}
	}
	return normal
}

func explainFlagError(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	closest := text.Closest(names, unknown.GetSpecifiedName())
	if closest != "" && unknown.GetSpecifiedShortnames() == "" {
		return fmt.Errorf("%w; did you mean --%s?", err, closest)
	}
	return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
}
