package parent

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/pkg/warning"
)

type applicationSource struct {
	RepoURL        string `json:"repoURL"`
	TargetRevision string `json:"targetRevision"`
	Chart          string `json:"chart"`
}

func (s applicationSource) isGit() bool {
	return s.Chart == "" && !strings.HasPrefix(s.RepoURL, "oci://")
}

// One repository has many addresses: with or without a scheme, a user or ".git", and in the form of scp.
var repositoryAddress = regexp.MustCompile(`^(?:\w+://)?(?:[^@/]+@)?([^:/]+(?::\d+)?)[:/]*(.*?)(?:\.git)?/*$`)

// key is the same for all sources that follow one branch of one repository.
func (s applicationSource) key() string {
	repository := repositoryAddress.ReplaceAllString(strings.ToLower(s.RepoURL), "$1/$2")
	return repository + "@" + strings.TrimPrefix(cmp.Or(s.TargetRevision, "HEAD"), "refs/heads/")
}

// sources is an Application's source or its list of sources. Only one of the two is set.
type sources struct {
	Source  *applicationSource  `json:"source"`
	Sources []applicationSource `json:"sources"`
}

func (s sources) all() []applicationSource {
	if len(s.Sources) == 0 && s.Source != nil {
		return []applicationSource{*s.Source}
	}
	return s.Sources
}

// sync is an Application's status.sync, or the result of an operation. It has Revisions in place of Revision if the
// Application has several sources.
type sync struct {
	Revision  string     `json:"revision"`
	Revisions []string   `json:"revisions"`
	Status    string     `json:"status"`
	Resources []resource `json:"resources"`
}

func (s *sync) name() string { return cmp.Or(s.Revision, strings.Join(s.Revisions, ", ")) }

func (s *sync) revision(from []applicationSource) Revision {
	commits, names := Commits{}, s.Revisions
	if len(names) == 0 {
		names = []string{s.Revision}
	}
	for i := range max(len(from), len(names)) {
		var key string
		if i < len(from) {
			key = from[i].key()
		}
		commits[key] = append(commits[key], hashesOf(names[min(i, len(names)):min(i+1, len(names))]...)...)
	}
	return Revision{Name: s.name(), Commits: commits}
}

type health struct {
	Status             string      `json:"status"`
	LastTransitionTime metav1.Time `json:"lastTransitionTime"`
}

type resource struct {
	Group           string `json:"group"`
	Version         string `json:"version"`
	Kind            string `json:"kind"`
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	Status          string `json:"status"`
	Message         string `json:"message"`
	Health          health `json:"health"`
	RequiresPruning bool   `json:"requiresPruning"`
	HookType        string `json:"hookType"`
	HookPhase       string `json:"hookPhase"`
}

func (r resource) String() string { return strings.ToLower(r.Kind) + "/" + r.Name }

func (r resource) child() Child {
	id := target.ID{GroupKind: schema.GroupKind{Group: r.Group, Kind: r.Kind}, Namespace: r.Namespace, Name: r.Name}
	child := Child{Target: target.Target{ID: id, Version: r.Version}, Role: Listed}
	if r.HookType != "" {
		child.Role, child.SkipIfAbsent = Hook, "it may have run and been removed"
	}
	return child
}

type operation struct {
	InitiatedBy struct {
		Automated bool `json:"automated"`
	} `json:"initiatedBy"`
	Sync struct {
		DryRun    bool       `json:"dryRun"`
		Resources []resource `json:"resources"`
	} `json:"sync"`
}

type operationState struct {
	Operation  operation   `json:"operation"`
	Phase      string      `json:"phase"`
	Message    string      `json:"message"`
	RetryCount int         `json:"retryCount"`
	FinishedAt metav1.Time `json:"finishedAt"`
	SyncResult sync        `json:"syncResult"`
}

func (o *operationState) isRunning() bool { return o.Phase == "Running" || o.Phase == "Terminating" }
func (o *operationState) hasFailed() bool { return o.Phase == "Failed" || o.Phase == "Error" }

// isWhole is false for a dry run, and for a person's sync of chosen objects.
func (o *operationState) isWhole() bool {
	return !o.Operation.Sync.DryRun && (o.Operation.InitiatedBy.Automated || len(o.Operation.Sync.Resources) == 0)
}

type application struct {
	Metadata  metadata  `json:"metadata"`
	Operation *struct{} `json:"operation"`
	Spec      struct {
		sources
		Project     string `json:"project"`
		Destination struct {
			Server    string `json:"server"`
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"destination"`
		SyncPolicy struct {
			Automated *struct {
				Enabled *bool `json:"enabled"`
			} `json:"automated"`
		} `json:"syncPolicy"`
	} `json:"spec"`
	Status struct {
		Conditions          conditions     `json:"conditions"`
		ControllerNamespace string         `json:"controllerNamespace"`
		History             []sync         `json:"history"`
		Health              health         `json:"health"`
		ReconciledAt        metav1.Time    `json:"reconciledAt"`
		Resources           []resource     `json:"resources"`
		Sync                sync           `json:"sync"`
		OperationState      operationState `json:"operationState"`
		SourceHydrator      struct {
			LastSuccessfulOperation struct {
				DrySHA      string `json:"drySHA"`
				HydratedSHA string `json:"hydratedSHA"`
			} `json:"lastSuccessfulOperation"`
		} `json:"sourceHydrator"`
	} `json:"status"`
}

var localServer = regexp.MustCompile(`^https://kubernetes\.default\.svc(\.cluster\.local)?(:443)?/?$`)

// readApplication goes by the revision that was compared, not the one last synced: a commit that changes nothing
// gets no sync.
func readApplication(a *application) *Release {
	state, last, from := &a.Status, &a.Status.OperationState, a.Spec.all()
	r := &Release{
		Revision: state.Sync.revision(from), Problem: a.comparisonProblem(),
		MayIgnoreCommits: a.Metadata.Annotations["argocd.argoproj.io/manifest-generate-paths"] != "",
	}
	namespace := cmp.Or(state.ControllerNamespace, a.Metadata.Namespace)
	r.Project = target.ID{GroupKind: AppProject, Namespace: namespace, Name: a.Spec.Project}
	for i := range state.History {
		if name := state.History[i].name(); name != r.Revision.Name {
			r.Previous = name
		}
	}
	if to := a.Spec.Destination; !localServer.MatchString(to.Server) && (to.Server != "" || to.Name != "in-cluster") {
		r.Destination = &Destination{Server: to.Server, Name: to.Name}
	}
	if hydrated := state.SourceHydrator.LastSuccessfulOperation; hydrated.HydratedSHA == r.Revision.Name {
		r.Revision.Commits = r.Revision.Commits.With(Commits{"": hashesOf(hydrated.DrySHA)})
	}
	if len(from) > 0 && !slices.ContainsFunc(from, applicationSource.isGit) {
		r.Revision.NoCommits = "its source is a chart or an OCI image, which reports versions, not commits; " +
			"name no revision, and wait for the two goals ready and jsonpath={.status.sync.revision}=VERSION"
	}
	if a.Operation != nil && !last.isRunning() {
		r.Verdict = verdictOf(status.InProgress, reason.Stale, "a sync has been requested, and has not begun")
		return r
	}

	synced := last.SyncResult.name()
	switch {
	case synced == r.Revision.Name && synced != "" && last.isWhole():
		a.addSync(r)
	case !last.isRunning() && (state.Sync.Status == "Synced" || a.hasOnlyLeftovers()):
		r.Stage, r.Children = Applied, a.withResources(nil, false)
		if last.hasFailed() && synced != "" {
			r.Warnings = []Warning{{warning.LastSyncFailed, Short(text.Join(
				"this commit needed no sync, and the last one, of "+synced+", failed", last.Message))}}
		}
	}
	if synced != r.Revision.Name && synced != "" && last.isWhole() {
		r.LastSync = a.lastSync(r.Destination)
	}
	a.addObstacle(r)
	return r
}

func needsApply(r resource) bool { return r.Status == "OutOfSync" && !r.RequiresPruning }

func needsPruning(r resource) bool { return r.Status == "OutOfSync" && r.RequiresPruning }

// hasOnlyLeftovers tells that all is applied, though the Application is OutOfSync. Pruning is off by default.
func (a *application) hasOnlyLeftovers() bool {
	return slices.ContainsFunc(a.Status.Resources, needsPruning) && !slices.ContainsFunc(a.Status.Resources, needsApply)
}

// addSync is for the revision that the last operation was of.
func (a *application) addSync(r *Release) {
	last := &a.Status.OperationState
	r.Stage, r.Partial = Applied, last.isRunning()
	if last.Phase == "Succeeded" {
		r.Children, r.Degraded = a.withResources(nil, true), a.degradedSinceSync()
		return
	}
	// The sync's result lists the objects that it has applied so far. Those of a later wave are still the old
	// release's.
	r.Children = last.children()
	if !r.Partial && a.Status.Sync.Status == "Synced" {
		r.Children = a.withResources(r.Children, false)
	}
	if problem := last.problem(); problem != (Problem{}) {
		r.Problem = problem
	}
}

func (o *operationState) children() []Child {
	var children []Child
	for _, r := range o.SyncResult.Resources {
		if r.HookType != "" || r.Status == "Synced" {
			children = append(children, r.child())
		}
	}
	return children
}

// withResources adds the objects that are as their manifests say, and after a sync also those that have drifted since.
// A hook has no status in this list, nor has what Argo CD does not manage.
func (a *application) withResources(children []Child, orDrifted bool) []Child {
	for _, r := range a.Status.Resources {
		if r.Status == "Synced" && !r.RequiresPruning || orDrifted && needsApply(r) {
			children = append(children, r.child())
		}
	}
	return children
}

// lastSync describes a revision that is in the cluster, or on its way there, though the branch has moved on. The sync
// status is about the branch, so only the operation and the health can tell how that revision stands.
func (a *application) lastSync(destination *Destination) *Release {
	state, last := &a.Status, &a.Status.OperationState
	r := &Release{
		Revision: last.SyncResult.revision(a.Spec.all()), Stage: Applied, Partial: last.isRunning(),
		Children: last.children(), Problem: last.problem(), Destination: destination,
	}
	said := "the sync of " + r.Revision.Name
	switch {
	case last.hasFailed():
		r.Verdict = verdictOf(status.Failed, reason.Failed, text.Join(said+" failed", last.Message))
	case r.Partial:
		r.Verdict = verdictOf(status.InProgress, reason.NotReady, text.Join(said+" is running", last.Message))
	default:
		r.Children = a.withResources(slices.DeleteFunc(r.Children, func(c Child) bool { return c.Role == Hook }), false)
		r.Verdict = verdictOf(status.InProgress, reason.NotReady, state.Health.Status+" after "+said)
		r.Degraded = a.degradedSinceSync()
		if state.Health.Status == "Healthy" && !state.ReconciledAt.Before(&last.FinishedAt) {
			r.Verdict.Status, r.Verdict.Reason = status.Current, reason.Ready
		}
	}
	return r
}

// degradedSinceSync gives the zero time for health that may be from before the last sync, which may have repaired it.
func (a *application) degradedSinceSync() metav1.Time {
	state, finished := &a.Status, a.Status.OperationState.FinishedAt
	if state.Health.Status != "Degraded" || state.Health.LastTransitionTime.Before(&finished) {
		return metav1.Time{}
	}
	return state.Health.LastTransitionTime
}

// readApplicationResources also gives a Job in the destination, for a hook that has been deleted or has yet to run.
func readApplicationResources(a *application) *Release {
	r := &Release{}
	for _, one := range slices.Concat(a.Status.Resources, a.Status.OperationState.SyncResult.Resources) {
		r.Children = append(r.Children, one.child())
	}
	if namespace := a.Spec.Destination.Namespace; namespace != "" {
		r.Children = append(r.Children, resource{Group: JobKind.Group, Kind: JobKind.Kind, Namespace: namespace}.child())
	}
	return r
}
