package saved

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
)

const (
	contextsFolder = "contexts"
	// A release that fails in many clusters mostly fails in the same way, so the objects of a few are enough.
	maxContexts      = 10
	maxContextFolder = 100
)

// folderOf returns the subfolder for the objects and logs of a context. No two contexts share one, even on a file
// system that ignores case.
func folderOf(context string) string {
	if context == "" {
		return "."
	}
	name := fileName(strings.ToLower(context))
	if name != context || len(name) > maxContextFolder {
		hash := sha256.Sum256([]byte(context))
		name = fmt.Sprintf("%s-%x", name[:min(len(name), maxContextFolder)], hash[:4])
	}
	return path.Join(contextsFolder, name)
}

// contextsOf returns each context once, in the order of the records.
func contextsOf(records []record) []string {
	var contexts []string
	for _, r := range records {
		if !slices.Contains(contexts, r.Context) {
			contexts = append(contexts, r.Context)
		}
	}
	return contexts
}

// fetchAll reads the clusters side by side, so that one which does not answer costs the others nothing.
func fetchAll(
	ctx context.Context, clients map[string]*kube.Client, records []record, logLines int,
) (all []fetched, gaps []string) {
	cannotBeRead := func(r record) bool { return !r.canBeFetched() || clients[r.Context] == nil }
	records = slices.DeleteFunc(slices.Clone(records), cannotBeRead)
	contexts := contextsOf(records)
	if more := len(contexts) - maxContexts; more > 0 {
		contexts, gaps = contexts[:maxContexts], []string{"the objects in " + text.Count(more, "more context")}
	}
	all = make([]fetched, len(contexts))
	inParallel(len(contexts), func(i int) {
		own := slices.DeleteFunc(slices.Clone(records), func(r record) bool { return r.Context != contexts[i] })
		all[i] = fetch(ctx, clients[contexts[i]], own, logLines)
		all[i].folder = folderOf(contexts[i])
	})
	for i, name := range contexts {
		for _, gap := range all[i].gaps {
			if name != "" {
				gap = fmt.Sprintf("context %q: %s", name, gap)
			}
			gaps = append(gaps, gap)
		}
	}
	return all, gaps
}

// inContext sets the context in all the IDs of a result and its descendants. Each context's objects are judged apart
// from the others, so their results come with none.
func inContext(result resolver.ResourceResult, context string) resolver.ResourceResult {
	result.ResourceIdentifier.Context = context
	path := cmp.Or(result.Cause, &resolver.Cause{}).Path
	for i := range path {
		path[i].Context = context
	}
	warnings := result.Warnings.All()
	for i := range warnings {
		warnings[i].About.Context = context
	}
	children := result.Children.All()
	for i := range children {
		children[i] = inContext(children[i], context)
	}
	return result
}
