// Accuracy compares the verdicts of kwait explain with labelled objects, with
// the catalogue on and off. docs/conventions.md describes the folder that it takes.
package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/kwait/kwait/test/programs"
)

type sample struct{ file, label string }

type verdict struct{ Status, Message, Source string }

// fault is one kind of wrong answer, counted among the samples that could get it.
type fault struct {
	name    string
	applies func(label string) bool
	wrong   func(status string) bool
}

var faults = []fault{
	{"Current, though not ready", isNot("ready"), is("Current")},
	{"Not Current, though ready", is("ready"), isNot("Current")},
	{"Failed, though not degraded", isNot("degraded"), is("Failed")},
}

func is(want string) func(string) bool    { return func(got string) bool { return got == want } }
func isNot(want string) func(string) bool { return func(got string) bool { return got != want } }

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: make accuracy SAMPLES=FOLDER, where the folder holds labels.tsv")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Args[1], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "accuracy:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, folder string, out io.Writer) error {
	samples, err := readLabels(filepath.Join(folder, "labels.tsv"))
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "kwait-accuracy")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	kwait, err := programs.Kwait(ctx, scratch)
	if err != nil {
		return err
	}
	on, errOn := explain(ctx, kwait, folder, samples, true)
	off, errOff := explain(ctx, kwait, folder, samples, false)
	if err := errors.Join(errOn, errOff); err != nil {
		return err
	}
	return report(out, samples, on, off)
}

func readLabels(path string) ([]sample, error) {
	text, err := os.ReadFile(path) //nolint:gosec // The folder is the user's choice.
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = '\t', 2
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) < 2 || rows[0][1] != "label" {
		return nil, fmt.Errorf(`%s: expected the heading "file", "label", and a row for each sample`, path)
	}
	var samples []sample
	for _, row := range rows[1:] {
		if !slices.Contains([]string{"ready", "progressing", "degraded"}, row[1]) {
			return nil, fmt.Errorf("%s: the label %q of %s is not ready, progressing or degraded", path, row[1], row[0])
		}
		samples = append(samples, sample{file: row[0], label: row[1]})
	}
	return samples, nil
}

// explain gives one verdict for each sample, in order.
func explain(ctx context.Context, kwait, folder string, samples []sample, catalogue bool) ([]verdict, error) {
	arguments := []string{"explain", "-o", "json", fmt.Sprintf("--catalogue=%t", catalogue)}
	command := exec.CommandContext(ctx, kwait, arguments...) //nolint:gosec // This checkout's build.
	for _, s := range samples {
		command.Args = append(command.Args, "-f", s.file)
	}
	var stderr strings.Builder
	command.Dir, command.Stderr = folder, &stderr
	// The exit code is the aggregate verdict, so only a missing summary is an error.
	output, exitErr := command.Output()
	var summary struct{ Resources []verdict }
	output = bytes.TrimSpace(output)
	if err := json.Unmarshal(output[bytes.LastIndexByte(output, '\n')+1:], &summary); err != nil {
		return nil, fmt.Errorf("kwait explain gave no summary: %s: %w",
			strings.TrimSpace(stderr.String()), errors.Join(exitErr, err))
	}
	for i, s := range samples {
		if len(summary.Resources) <= i || !strings.HasPrefix(summary.Resources[i].Source, s.file+":") {
			return nil, fmt.Errorf("%s, or the file before it, does not hold exactly one object to judge", s.file)
		}
	}
	if len(summary.Resources) > len(samples) {
		return nil, errors.New("the last file holds more than one object")
	}
	return summary.Resources, nil
}

func report(out io.Writer, samples []sample, on, off []verdict) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "%d samples\tCatalogue on\tCatalogue off\n", len(samples))
	for _, f := range faults {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", f.name, f.rate(samples, on), f.rate(samples, off))
	}
	_, _ = fmt.Fprintln(table, "\nWith the catalogue on, these differ from their labels:")
	for i, s := range samples {
		if slices.ContainsFunc(faults, func(f fault) bool { return f.applies(s.label) && f.wrong(on[i].Status) }) {
			_, _ = fmt.Fprintf(table, "%s is %s, labelled %s: %q\n", s.file, on[i].Status, s.label, on[i].Message)
		}
	}
	return table.Flush()
}

func (f fault) rate(samples []sample, verdicts []verdict) string {
	var wrong, total int
	for i, s := range samples {
		if !f.applies(s.label) {
			continue
		}
		if total++; f.wrong(verdicts[i].Status) {
			wrong++
		}
	}
	return fmt.Sprintf("%d of %d (%.1f%%)", wrong, total, 100*float64(wrong)/float64(max(total, 1)))
}
