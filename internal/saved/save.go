package saved

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/redact"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
)

const (
	maxTargets     = 1000
	maxObjectBytes = 32 << 20
)

// Ending is a wait that did not succeed.
type Ending struct {
	Question
	Summary *resolver.Summary
	// Clients are by context. There are none if the wait never began.
	Clients map[string]*kube.Client
	// Reports are further files, by name.
	Reports map[string]string
	// Gaps say what the reports lack.
	Gaps []string
}

// Save fetches the objects and logs that explain the wait until the context ends, and writes all that it has by then.
// It returns a line for each thing that it could not save.
func (f *Folder) Save(ctx context.Context, ending Ending) (gaps []string, err error) {
	wait := Wait{Question: ending.Question, Targets: recordsOf(ending.Summary.Resources), Gaps: ending.Gaps}
	isSecret := func(r resolver.ResourceResult) bool { return r.ResourceIdentifier.GroupKind.String() == "Secret" }
	if slices.ContainsFunc(ending.Summary.Resources, isSecret) {
		wait.For, wait.FailOn = nil, nil // The goals may quote the Secret's data.
	}
	if more := len(wait.Targets) - maxTargets; more > 0 {
		wait.Targets = wait.Targets[:maxTargets]
		wait.Gaps = append(wait.Gaps, text.Count(more, "more unfinished target"))
	}
	files := map[string][]byte{}
	found, gaps := fetchAll(ctx, ending.Clients, flatten(wait.Targets), ending.LogLines)
	wait.Gaps = append(wait.Gaps, gaps...)
	if more := addFetched(files, found); more > 0 {
		wait.Gaps = append(wait.Gaps, fmt.Sprintf("%s past 32 MiB", text.Count(more, "object")))
	}
	for name, report := range ending.Reports {
		files[name] = []byte(report)
	}
	for i, gap := range wait.Gaps {
		wait.Gaps[i] = "not saved: " + gap
	}
	return wait.Gaps, f.write(wait, files)
}

// addFetched adds the logs, and the masked objects in one file for each kind. It returns the number of objects for
// which there was no room.
func addFetched(files map[string][]byte, all []fetched) (leftOut int) {
	masks, room := redact.Masker{}, maxObjectBytes
	for _, found := range all {
		for name, log := range found.logs {
			files[path.Join(found.folder, name)] = log
		}
		for _, object := range found.objects {
			masks.Mask(object)
			content, err := yaml.Marshal(object.Object)
			if err != nil || len(content) > room {
				leftOut++
				continue
			}
			room -= len(content)
			name := path.Join(found.folder, fileName(strings.ToLower(object.GroupVersionKind().GroupKind().String()))+".yaml")
			files[name] = append(append(files[name], "---\n"...), content...)
		}
	}
	return leftOut
}
