package printer

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// NewJUnit writes a JUnit XML report with a test case for each target, and for each workload beneath one. One that
// failed or ran out of time is a failure, and one that the wait left undecided is an error. The report is all green
// only if the wait succeeded.
func NewJUnit(w io.Writer, options Options) Printer {
	return atSummary(w, options, writeJUnit)
}

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTotals
	Timestamp  string           `xml:"timestamp,attr"`
	Properties *junitProperties `xml:"properties"`
	Cases      []junitCase      `xml:"testcase"`
	Output     string           `xml:"system-out,omitempty"`
}

type junitProperties struct {
	List []junitProperty `xml:"property"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

func writeJUnit(out *bytes.Buffer, r *report) error {
	suite := junitSuite{
		junitTotals: junitTotals{Name: "kwait", Time: junitTime(r.Elapsed)},
		Timestamp:   r.end.Add(-r.Elapsed).UTC().Format("2006-01-02T15:04:05"),
		Properties:  clusterProperties(r.options),
		Cases:       make([]junitCase, 0, len(r.Resources)+len(r.Skipped)),
	}
	hasCase := map[resolver.ResourceIdentifier]bool{}
	for i := range r.Resources {
		hasCase[r.Resources[i].ResourceIdentifier] = true
	}
	for i := range r.Resources {
		root := &r.Resources[i]
		why := explain(root)
		var beneath []junitCase
		for path := range descendants(root) {
			child := path.last()
			if !hasCase[child.ResourceIdentifier] && isWorkloadThatCounts(path) {
				hasCase[child.ResourceIdentifier] = true
				beneath = append(beneath, r.junitCase(path, explain(child)))
				if child.ResourceIdentifier == diagnosed(root) && len(why.logs) > 0 && slices.Equal(logsOf(child), logsOf(root)) {
					why.referToLog("in the test case " + safe(path.String()))
				}
			}
		}
		suite.add(r.junitCase(lineage{root}, why))
		for _, c := range beneath {
			suite.add(c)
		}
	}
	for _, skipped := range r.Skipped {
		c := newJUnitCase(skipped.ResourceIdentifier.String(), skipped.ResourceIdentifier, skipped.Source, 0)
		c.Skipped = &junitProblem{Message: safe(skipped.Reason)}
		suite.add(c)
	}
	if r.errorText() != "" || r.Outcome != resolver.OutcomeMet && suite.Failures+suite.Errors == 0 {
		suite.add(junitCase{Name: "wait", Class: "kwait", Time: suite.Time, Error: &junitProblem{
			Message: cmp.Or(r.errorText(), r.totals()),
			Type:    string(r.Outcome),
		}})
	}
	suite.Output = strings.Join(append(convert(r.Notices, safe), r.totals()), "\n")

	out.WriteString(xml.Header)
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	if err := encoder.Encode(junitReport{junitTotals: suite.junitTotals, Suite: suite}); err != nil {
		return err
	}
	return out.WriteByte('\n')
}

// clusterProperties is nil if the cluster has no name.
func clusterProperties(options Options) *junitProperties {
	var list []junitProperty
	if options.ContextName != "" {
		list = append(list, junitProperty{Name: "context", Value: safe(options.ContextName)})
	}
	if options.Server != "" {
		list = append(list, junitProperty{Name: "server", Value: safe(options.server())})
	}
	if list == nil {
		return nil
	}
	return &junitProperties{List: list}
}

func (s *junitSuite) add(c junitCase) {
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

// isWorkloadThatCounts reports whether a descendant gets a test case. An unfinished workload beneath a ready parent
// gets none, since the parent did not wait for it.
func isWorkloadThatCounts(path lineage) bool {
	child := path.last()
	isReady := func(r *resolver.ResourceResult) bool { return r.Status == status.Current }
	return runsPods(child) && (isReady(child) || !slices.ContainsFunc(path, isReady))
}

func (r *report) junitCase(path lineage, why explanation) junitCase {
	result := path.last()
	c := newJUnitCase(path.String(), result.ResourceIdentifier, result.Source, result.Elapsed)
	if result.Status == status.Current {
		if result.Warning != "" {
			c.Output = r.headline(result) + ": " + why.String()
		}
		return c
	}
	problem := &junitProblem{
		Message: cmp.Or(safe(cause(result)), r.headline(result)),
		Type:    safe(string(result.Status)),
		Text:    text.JoinWith("\n", r.headline(result), why.String()),
	}
	if result.Status == status.Failed || r.Outcome == resolver.OutcomeTimeout {
		c.Failure = problem
	} else {
		c.Error = problem
	}
	return c
}

func newJUnitCase(name string, id target.ID, source target.Source, elapsed time.Duration) junitCase {
	return junitCase{
		Name: safe(name),
		// Viewers split a class name at its last dot, as for a Java package.
		Class: safe(text.JoinWith(".", id.GroupKind.Group, id.GroupKind.Kind)),
		Time:  junitTime(elapsed),
		File:  safe(source.File),
		Line:  source.Line,
	}
}

func junitTime(d time.Duration) string {
	return strconv.FormatFloat(d.Seconds(), 'f', 3, 64)
}
