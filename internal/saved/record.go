package saved

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/manifest"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// storedID is a target.ID as the index has it.
type storedID struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	Context   string `json:"context,omitempty"`
}

func toStored(id target.ID) storedID {
	return storedID{id.GroupKind.Group, id.GroupKind.Kind, id.Namespace, id.Name, id.Context}
}

func (s storedID) id() target.ID {
	kind := schema.GroupKind{Group: s.Group, Kind: s.Kind}
	return target.ID{GroupKind: kind, Namespace: s.Namespace, Name: s.Name, Context: s.Context}
}

// record is the wait's last result for a resource that was not finished.
type record struct {
	storedID
	Selector  string            `json:"selector,omitempty"`
	File      string            `json:"file,omitempty"`
	Line      int               `json:"line,omitempty"`
	Status    status.Status     `json:"status"`
	Reason    string            `json:"reason,omitempty"`
	Message   string            `json:"message,omitempty"`
	Basis     status.Basis      `json:"basis,omitempty"`
	Rule      string            `json:"rule,omitempty"`
	Diagnosis *status.Diagnosis `json:"diagnosis,omitempty"`
	CausePath []storedID        `json:"causePath,omitempty"`
	Children  []record          `json:"children,omitempty"`
}

// recordsOf returns the unfinished results, the failed ones first.
func recordsOf(results []resolver.ResourceResult) []record {
	var failed, others []record
	for i := range results {
		r := &results[i]
		if r.Status == status.Current {
			continue
		}
		next := record{
			storedID: toStored(r.ResourceIdentifier), Selector: r.Selector, File: r.Source.File, Line: r.Source.Line,
			Status: r.Status, Reason: r.Reason, Message: r.Message, Basis: r.Basis, Rule: r.Rule,
			Diagnosis: r.Diagnosis, Children: recordsOf(r.Children.All()),
		}
		for _, id := range cmp.Or(r.Cause, &resolver.Cause{}).Path {
			next.CausePath = append(next.CausePath, toStored(id))
		}
		if r.Status == status.Failed {
			failed = append(failed, next)
		} else {
			others = append(others, next)
		}
	}
	return append(failed, others...)
}

// flatten puts each parent before its children.
func flatten(records []record) []record {
	var all []record
	for _, r := range records {
		all = append(append(all, r), flatten(r.Children)...)
	}
	return all
}

func (r *record) result() resolver.ResourceResult {
	diagnosis := *cmp.Or(r.Diagnosis, &status.Diagnosis{Cause: r.Message})
	result := resolver.ResourceResult{
		ResourceIdentifier: r.id(), Selector: r.Selector, Source: target.Source{File: r.File, Line: r.Line},
		Verdict:   status.Verdict{Status: r.Status, Reason: r.Reason, Message: r.Message, Basis: r.Basis, Rule: r.Rule},
		Diagnosis: &diagnosis,
	}
	for _, stored := range r.CausePath {
		result.Cause = cmp.Or(result.Cause, &resolver.Cause{})
		result.Cause.Path = append(result.Cause.Path, stored.id())
	}
	return result
}

// Judge returns a result for each unfinished target of the saved wait. reading says how to read the folder's objects.
//
// The saved objects cannot show all that the wait saw, such as a manifest that they differ from, a rollback or a pod
// that has gone. So if they give another cause than the wait did, the wait's result is kept. Set anew if the goal or
// the rules differ from the wait's: each saved object is then judged by those alone.
func (w *Wait) Judge(
	ctx context.Context, reading manifest.Options, options resolver.Options, anew bool,
) (*resolver.Summary, error) {
	options.Strict = options.Strict || w.Strict
	options.IgnoreChildren, options.LogLines = w.IgnoreChildren, w.LogLines

	records, wanted := flatten(w.Targets), map[target.ID]bool{}
	for _, r := range records {
		wanted[r.id()] = true
	}
	judged := map[target.ID]resolver.ResourceResult{}
	var notices []string
	for _, name := range slices.DeleteFunc(contextsOf(records), func(name string) bool { return !w.hasObjects(name) }) {
		reading.Filenames, reading.Recursive = []string{filepath.Join(w.folder, folderOf(name))}, false
		input, err := manifest.Read(ctx, reading)
		if err != nil {
			return nil, err
		}
		objects := newStore(input.Objects)
		objects.shared.ReadLog, notices = w.logReader(name), append(notices, input.Notices...)
		rows := slices.DeleteFunc(slices.Clone(input.Objects), func(object manifest.Object) bool {
			object.ID.Context = name
			return !wanted[object.ID] || object.Skip != ""
		})
		for _, result := range objects.judge(ctx, rows, options) {
			result = inContext(result, name)
			judged[result.ResourceIdentifier] = result
		}
	}

	results, notices := reconcile(w.Targets, judged, anew), append(notices, w.Gaps...)
	return &resolver.Summary{Outcome: outcomeOf(ctx, results), Resources: results, Notices: notices}, nil
}

func reconcile(records []record, judged map[target.ID]resolver.ResourceResult, anew bool) []resolver.ResourceResult {
	results := make([]resolver.ResourceResult, len(records))
	for i, r := range records {
		then := r.result()
		now, isSaved := judged[r.id()]
		sameCause := now.Diagnosis != nil && now.Diagnosis.Cause == then.Diagnosis.Cause
		switch {
		case isSaved && anew:
			results[i] = now
			continue
		case sameCause && slices.Equal(now.Diagnosis.Logs, then.Diagnosis.Logs):
			now.Status = then.Status // Only the wait saw the grace run out.
			now.Diagnosis.Changes = cmp.Or(then.Diagnosis.Changes, now.Diagnosis.Changes)
			results[i] = now
			continue
		case !isSaved:
			then.Diagnosis.Details = append(then.Diagnosis.Details, "this is what the wait saw; no object was saved")
		case !sameCause:
			alone := text.Join("this is what the wait saw; the saved objects alone say "+string(now.Status), now.Message)
			then.Diagnosis.Details = append(then.Diagnosis.Details, alone)
		}
		if len(r.Children) > 0 {
			then.Children = &resolver.Children{Results: reconcile(r.Children, judged, anew)}
		}
		results[i] = then
	}
	return results
}
