package parent

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/kwait/kwait/internal/text"
)

// Argo CD begins an error of rendering and one of fetching with the same words, so the rest must tell them apart.
var (
	renderErrors = []string{
		"kustomize build", "kustomize edit", "helm template", "failed to unmarshal", "app path does not exist",
		"jsonnet", "error converting yaml", "error parsing", "failed to parse", "plugin sidecar failed",
	}
	networkErrors = []string{
		"dial tcp", "connection re", "no such host", "timeout", "timed out", "deadline exceeded", "code = unavailable",
		"failed to list refs", "git fetch", "could not resolve", "unable to access", "tls handshake", "too many requests",
		"bad gateway", "service unavailable", "internal server error", "signal: killed",
	}
)

func (a *application) comparisonProblem() Problem {
	for _, c := range a.Status.Conditions {
		if strings.HasSuffix(c.Type, "Error") {
			message := strings.ToLower(c.Message)
			cannotRender := strings.Contains(message, "failed to generate manifest") &&
				text.ContainsAny(message, renderErrors...) && !text.ContainsAny(message, networkErrors...)
			return Problem{Message: c.Message, Lasting: cannotRender, Since: c.LastTransitionTime}
		}
	}
	return Problem{}
}

// Argo CD also counts a retry that only waits for the failed hook to be deleted. So if the hook's second run was not
// seen, it takes this many retries to prove that the hook has failed twice.
const retriesOfTwoRuns = 3

// problem is for a sync that Argo CD is still retrying. A missing kind or an unreachable webhook may heal meanwhile.
func (o *operationState) problem() Problem {
	var problem Problem
	if o.Phase != "Running" {
		return problem
	}
	for _, r := range o.SyncResult.Resources {
		switch {
		case r.Status == "SyncFailed" && text.ContainsAny(r.Message, " is invalid: ", "field is immutable"):
			return Problem{Message: text.Join(r.String()+" is refused", r.Message), Lasting: true}
		case r.HookType == "" || r.Status == "SyncFailed" || o.RetryCount == 0:
		case r.HookPhase == "Failed":
			problem.Message = text.Join("the hook "+r.String()+" has failed again", r.Message)
			problem.HookFailed, problem.Lasting = true, o.RetryCount >= retriesOfTwoRuns
		case r.HookPhase == "Running":
			problem.HookRerunning = true
		}
	}
	return problem
}

// addObstacle says why an Application is not Synced and Healthy.
func (a *application) addObstacle(r *Release) {
	state, last := &a.Status, &a.Status.OperationState
	list := func(what string, has func(resource) bool) string {
		var names []string
		for _, one := range state.Resources {
			if has(one) {
				names = append(names, one.String())
			}
		}
		if len(names) == 0 {
			return ""
		}
		return what + ": " + text.List(names)
	}
	var why string
	automated := a.Spec.SyncPolicy.Automated
	switch {
	case last.isRunning() && r.LastSync != nil:
		why, r.Idle = "the sync of "+r.LastSync.Revision.Name+" must end first, or be terminated", true
	case last.isRunning() || r.Stage == Applied || state.Sync.Status != "OutOfSync":
	case automated == nil || !ptr.Deref(automated.Enabled, true):
		why, r.Idle = "automatic sync is off", true
	default:
		r.AwaitsSync = true
	}
	r.Obstacle = text.Clauses(
		why,
		list("out of sync", needsApply),
		list("to be pruned", needsPruning),
		list("not healthy", func(one resource) bool { return cmp.Or(one.Health.Status, "Healthy") != "Healthy" }),
	)
}

// AppProject is the kind that holds Argo CD's sync windows.
var AppProject = schema.GroupKind{Group: "argoproj.io", Kind: "AppProject"}

// ReadSyncWindows describes the sync windows of an AppProject. It gives "" for one that has none, and for other kinds.
func ReadSyncWindows(object *unstructured.Unstructured) string {
	var project struct {
		Spec struct {
			SyncWindows []struct {
				Kind     string `json:"kind"`
				Schedule string `json:"schedule"`
				Duration string `json:"duration"`
			} `json:"syncWindows"`
		} `json:"spec"`
	}
	isProject := object.GroupVersionKind().GroupKind() == AppProject
	if !isProject || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &project) != nil {
		return ""
	}
	var windows []string
	for _, w := range project.Spec.SyncWindows {
		windows = append(windows, fmt.Sprintf("%s at %q for %s", w.Kind, w.Schedule, w.Duration))
	}
	return text.List(windows)
}
