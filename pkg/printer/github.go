package printer

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
)

// GitHub keeps ten annotations of each level for a step, and cuts long ones.
const (
	maxAnnotations    = 10
	maxAnnotationText = 4000
)

// NewGitHub writes workflow commands that make GitHub Actions annotate the
// manifests: errors for what failed or ran out of time, and warnings.
func NewGitHub(w io.Writer, options Options) Printer {
	return atSummary(w, options, writeAnnotations)
}

func writeAnnotations(out *bytes.Buffer, r *report) error {
	blamed := r.failed
	if r.Outcome == resolver.OutcomeTimeout {
		blamed = slices.Concat(r.failed, r.unfinished)
	}
	room := maxAnnotations
	if r.errorText() != "" || r.Outcome != resolver.OutcomeMet && len(blamed) == 0 {
		annotate(out, "error", "title=kwait", text.Join(r.totals(), r.errorText()))
		room--
	}
	r.annotateEach(out, "error", blamed, room)
	r.annotateEach(out, "warning", r.warned, maxAnnotations)
	if r.Outcome == resolver.OutcomeMet && r.counts.Total == 0 && len(r.Skipped) > 0 {
		annotate(out, "warning", "title=kwait", r.totals())
	}
	return nil
}

func (r *report) annotateEach(out *bytes.Buffer, level string, results []*resolver.ResourceResult, room int) {
	all := findings(results)
	if len(all) > room {
		room--
	}
	shown, more := first(all, room)
	for _, f := range shown {
		result := f[0]
		var properties string
		if path, ok := pathInWorkspace(result.Source.File, r.options.Workspace); ok {
			properties = "file=" + escapeProperty(safe(path)) + ","
			if result.Source.Line > 0 {
				properties += "line=" + strconv.Itoa(result.Source.Line) + ","
			}
		}
		properties += "title=" + escapeProperty(f.byStatus()[0].headline(r))
		// The job's log shows an annotation's text without its title, so the text names the target too.
		annotate(out, level, properties, text.Join(safe(label(result)), cmp.Or(annotationText(f), r.totals())))
	}
	if more > 0 {
		annotate(out, level, "title=kwait", fmt.Sprintf("and %d more; see the log", more))
	}
}

// annotationText drops the oldest log lines to fit, since the last tell the most.
func annotationText(f finding) string {
	e := f.explain()
	cause, _ := first(e.facts, 1)
	e.facts = slices.Concat(cause, f.contexts(), e.facts[len(cause):])
	logs := e.logs
	e.logs = nil
	room := maxAnnotationText - len(label(f[0])) - len(e.String())
	start := len(logs)
	for ; start > 0; start-- {
		if room -= len(logs[start-1]) + len("\n  "); room < 0 {
			break
		}
	}
	e.logs = logs[start:]
	return text.ClipTo(e.String(), maxAnnotationText)
}

// pathInWorkspace returns a file's path relative to the repository. It reports false for what GitHub cannot show:
// standard input, a URL, a folder, or a file outside the repository.
func pathInWorkspace(file, workspace string) (string, bool) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := realPath(file)
	if err != nil {
		return "", false
	}
	if workspace, err = realPath(workspace); err != nil {
		return "", false
	}
	path, err := filepath.Rel(workspace, file)
	return filepath.ToSlash(path), err == nil && filepath.IsLocal(path)
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func annotate(out *bytes.Buffer, level, properties, text string) {
	fmt.Fprintf(out, "::%s %s::%s\n", level, properties, escapeData(text))
}

func escapeData(text string) string {
	return strings.NewReplacer("%", "%25", "\n", "%0A").Replace(text)
}

func escapeProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(text))
}
