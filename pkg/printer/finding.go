package printer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/changes"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

const (
	// maxContextsText bounds, in bytes, a list of contexts.
	maxContextsText = 1000
	maxWaysBack     = 3
)

// finding has the results of one object that has the same problem in one or more clusters. The first result is shown
// for all.
type finding []*resolver.ResourceResult

// findings joins the results that are for the same object with the same problem in different clusters, in order.
func findings(results []*resolver.ResourceResult) []finding {
	var all []finding
	similar := map[problemKey][]int{}
	for _, r := range results {
		if r.ResourceIdentifier.Context == "" {
			all = append(all, finding{r})
			continue
		}
		key := problemKeyOf(r)
		if i := slices.IndexFunc(similar[key], func(at int) bool { return mayShareLog(all[at][0], r) }); i >= 0 {
			all[similar[key][i]] = append(all[similar[key][i]], r)
		} else {
			similar[key], all = append(similar[key], len(all)), append(all, finding{r})
		}
	}
	return all
}

// problemKey is equal for the same problem in different clusters. It leaves out the status: the first cluster to fail
// ends the wait, while the same crash is still within its grace period in the others.
type problemKey struct {
	row                     rowKey
	beneath                 resolver.ResourceIdentifier
	reason, container, text string
}

func problemKeyOf(r *resolver.ResourceResult) problemKey {
	t := problemKey{row: keyOf(r), beneath: diagnosed(r), reason: r.Reason, text: gist(r, cause(r))}
	t.row.id.Context, t.beneath.Context = "", ""
	switch d := r.Diagnosis; {
	case r.Status == status.Current:
		t.text = gist(r, r.Warning)
	case d != nil && d.ExitCode != nil: // The text for a crash changes as the crash repeats.
		t.reason, t.container, t.text = d.Reason, d.Container, fmt.Sprint(*d.ExitCode)
	case d != nil:
		t.reason, t.container = d.Reason, d.Container
	}
	return t
}

// mayShareLog reports whether two results' logs end alike. A missing log matches any other, since a wait reads only the
// first few logs.
func mayShareLog(a, b *resolver.ResourceResult) bool {
	logA, logB := logsOf(a), logsOf(b)
	return len(logA) == 0 || len(logB) == 0 || gist(a, logA[len(logA)-1]) == gist(b, logB[len(logB)-1])
}

func logsOf(r *resolver.ResourceResult) []string {
	if r.Diagnosis == nil {
		return nil
	}
	return r.Diagnosis.Logs
}

// incidental matches what differs between clusters for the same problem: counts and their plurals, times, addresses and
// generated names.
var incidental = regexp.MustCompile(`[-\w]*\d[-\w]*|s\b`)

// gist removes the pod's name and all that is incidental from a text about a result.
func gist(r *resolver.ResourceResult, about string) string {
	if r.Diagnosis != nil && r.Diagnosis.Pod != "" {
		about = strings.ReplaceAll(about, r.Diagnosis.Pod, "")
	}
	return incidental.ReplaceAllString(about, "")
}

// byStatus splits a finding into those that can share a headline.
func (f finding) byStatus() []finding {
	return groupBy(f, func(r *resolver.ResourceResult) status.Status { return r.Status })
}

// headline returns the report's headline for the finding, with the number of clusters if there are several.
func (f finding) headline(r *report) string {
	if len(f) == 1 {
		return r.headline(f[0])
	}
	anywhere := *f[0]
	anywhere.ResourceIdentifier.Context = ""
	return r.headline(&anywhere) + " in " + text.Count(len(f), "context")
}

// contexts returns a safe line that names the finding's contexts, or none if there is one, which the headline names.
func (f finding) contexts() []string {
	if len(f) == 1 {
		return nil
	}
	names := "contexts: " + f[0].ResourceIdentifier.Context
	for i, r := range f[1:] {
		if len(names) > maxContextsText {
			names += fmt.Sprintf(" and %d more", len(f)-i-1)
			break
		}
		names += ", " + r.ResourceIdentifier.Context
	}
	return []string{safe(names)}
}

// explain returns the explanation of the first cluster's result. It adds the other clusters' ways to roll back, since
// each cluster numbers its own revisions.
func (f finding) explain() explanation {
	e := explain(f[0])
	if len(f) == 1 || f[0].Status == status.Current {
		return e
	}
	if d := f[0].Diagnosis; d != nil && (d.Pod != "" || d.Changes != nil) && len(e.facts) > 0 {
		e.facts = slices.Insert(e.facts, 1, safe(fmt.Sprintf("as seen in context %q", f[0].ResourceIdentifier.Context)))
	}
	var others []string
	for _, r := range f[1:] {
		if r.Diagnosis == nil {
			continue
		}
		way := safe(changes.Describe(r.Diagnosis.Changes).WayBack)
		if way != "" && !slices.Contains(e.changes, way) && !slices.Contains(others, way) {
			others = append(others, way)
		}
	}
	shown, more := first(others, maxWaysBack-1)
	if e.changes = append(e.changes, shown...); more > 0 {
		e.changes = append(e.changes, fmt.Sprintf("… and %d more ways back; -o json lists them", more))
	}
	return e
}

// groupByCause groups findings, in order, so that each cause is shown once. Crashes with different logs count as
// different causes.
func groupByCause(all []finding) [][]finding {
	type key struct {
		isFailed                                              bool
		cause, message, warning, children, details, logs, way string
	}
	return groupBy(all, func(f finding) key {
		r := f[0]
		k := key{isFailed: r.Status == status.Failed, warning: r.Warning}
		if r.Status != status.Current {
			k.cause, k.message, k.children = cause(r), message(r), strings.Join(explainChildren(r), "\n")
		}
		if d := r.Diagnosis; d != nil {
			k.details, k.logs = strings.Join(d.Details, "\n"), strings.Join(d.Logs, "\n")
			k.way = fmt.Sprint(changes.Describe(d.Changes))
		}
		return k
	})
}
