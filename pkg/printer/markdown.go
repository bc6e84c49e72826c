package printer

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// GitHub drops a step summary that is larger than 1 MiB.
const (
	markdownSection = 200 << 10
	markdownRows    = 100
	markdownCell    = 300
	markdownNotices = 20
)

// NewMarkdown writes a report in GitHub's Markdown, small enough for a step
// summary. Untrusted text appears only as code, where nothing is a link, an
// image or a mention, or escaped in a Mermaid chart.
func NewMarkdown(w io.Writer, options Options) Printer {
	return atSummary(w, options, writeMarkdown)
}

func writeMarkdown(out *bytes.Buffer, r *report) error {
	outcome := status.Failed
	if r.Outcome == resolver.OutcomeMet {
		outcome = status.Current
	}
	// The blank lines keep it apart from whatever else is in a step summary.
	fmt.Fprintf(out, "\n## %s kwait: %s\n\n", mark(outcome), r.totals())
	if name := codeSpan(safe(r.options.ContextName)); name != "" || r.options.Server != "" {
		fmt.Fprintf(out, "Cluster: %s\n\n", text.JoinWith(" at ", name, codeSpan(safe(r.options.server()))))
	}
	s := summaryWriter{report: r, colors: newPalette(false), logsTold: map[toldLog]bool{}}
	var failures []string
	if failure := r.errorText(); failure != "" {
		failures = append(failures, failure)
	}
	writeCodeBlock(out, "", slices.Concat(failures, s.zones(), s.problems()))
	if r.suggestsSkip() {
		fmt.Fprintf(out, "Hint: %s.\n\n", skipHint)
	}
	notices, more := first(s.notices(), markdownNotices)
	if more > 0 {
		notices = append(notices, fmt.Sprintf("… and %d more notices", more))
	}
	writeCodeBlock(out, "Warnings", append(notices, s.warnings()...))
	writeTimeline(out, r)
	writeTargets(out, r)
	writeSkipped(out, r.Skipped)
	return nil
}

// writeCodeBlock indents a part of the text summary. Unlike a fence, an
// indented block cannot be ended by anything in it.
func writeCodeBlock(out *bytes.Buffer, title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	if title != "" {
		fmt.Fprintf(out, "### %s\n\n", title)
	}
	limit := out.Len() + markdownSection
	for _, line := range lines {
		if out.Len()+len(line) > limit {
			out.WriteString("    … cut short; -o json has the rest\n")
			break
		}
		out.WriteString("    " + line + "\n")
	}
	out.WriteByte('\n')
}

func writeTargets(out *bytes.Buffer, r *report) {
	if len(r.Resources) == 0 {
		return
	}
	out.WriteString("### Targets\n\n")
	if slowest := r.slowest(); len(slowest) > 0 {
		fmt.Fprintf(out, "Slowest: %s\n\n", strings.Join(convert(slowest, codeSpan), ", "))
	}
	out.WriteString("| Status | Target | Time | Message | Source |\n|---|---|--:|---|---|\n")
	current, folded := foldMany(r.current)
	shown, more := first(slices.Concat(r.failed, r.unfinished, current), markdownRows)
	for _, result := range shown {
		state := mark(result.Status) + " " + codeCell(string(result.Status))
		if isAssumed(result) {
			state += " (assumed)"
		}
		fmt.Fprintf(out, "| %s | %s | %s | %s | %s |\n",
			state, codeCell(label(result)), duration(result.Elapsed),
			codeCell(cause(result)), codeCell(result.Source.String()))
	}
	if folded.total > 0 {
		state := mark(status.Current) + " " + codeCell(string(status.Current))
		fmt.Fprintf(out, "| %s | %s |  | %s |  |\n", state, folded.headline(), codeCell(folded.kinds()))
	}
	endTable(out, more)
}

func writeSkipped(out *bytes.Buffer, skipped []resolver.Skipped) {
	if len(skipped) == 0 {
		return
	}
	out.WriteString("### Skipped\n\n| Target | Reason | Source |\n|---|---|---|\n")
	limit := out.Len() + markdownSection
	for len(skipped) > 0 && out.Len() < limit {
		s := skipped[0]
		skipped = skipped[1:]
		fmt.Fprintf(out, "| %s | %s | %s |\n",
			codeCell(s.ResourceIdentifier.String()), codeCell(s.Reason), codeCell(s.Source.String()))
	}
	endTable(out, len(skipped))
}

func endTable(out *bytes.Buffer, more int) {
	if more > 0 {
		fmt.Fprintf(out, "\n… and %d more; `-o json` lists them all.\n", more)
	}
	out.WriteByte('\n')
}

// codeSpan swaps backticks for quotes, as renderers limit how long a delimiter may be.
func codeSpan(text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return "`" + strings.ReplaceAll(text, "`", "'") + "`"
}

// codeCell keeps a backslash apart from a pipe, as renderers disagree on that pair.
func codeCell(cell string) string {
	cell = strings.ReplaceAll(text.ClipTo(safe(cell), markdownCell), `\|`, `\ |`)
	return codeSpan(strings.ReplaceAll(cell, "|", `\|`))
}
