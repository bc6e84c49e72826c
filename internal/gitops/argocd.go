package gitops

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/target"
)

type applicationSource struct {
	RepoURL string `json:"repoURL"`
	Chart   string `json:"chart"`
}

func (s applicationSource) isGit() bool {
	return s.Chart == "" && !strings.HasPrefix(s.RepoURL, "oci://")
}

// sync is status.sync, or the result of an operation. It has Revisions if the application has several sources.
type sync struct {
	Revision  string     `json:"revision"`
	Revisions []string   `json:"revisions"`
	Status    string     `json:"status"`
	Resources []resource `json:"resources"`
}

func (s *sync) revision() string { return cmp.Or(s.Revision, strings.Join(s.Revisions, ", ")) }

type resource struct {
	Group           string `json:"group"`
	Version         string `json:"version"`
	Kind            string `json:"kind"`
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	Status          string `json:"status"`
	RequiresPruning bool   `json:"requiresPruning"`
	HookType        string `json:"hookType"`
}

func (r resource) object() Object {
	id := target.ID{GroupKind: schema.GroupKind{Group: r.Group, Kind: r.Kind}, Namespace: r.Namespace, Name: r.Name}
	return Object{ID: id, Version: r.Version, IsHook: r.HookType != ""}
}

type application struct {
	Operation *struct{} `json:"operation"`
	Spec      struct {
		Source      *applicationSource  `json:"source"`
		Sources     []applicationSource `json:"sources"`
		Destination struct {
			Server string `json:"server"`
			Name   string `json:"name"`
		} `json:"destination"`
	} `json:"spec"`
	Status struct {
		Conditions     conditions `json:"conditions"`
		Resources      []resource `json:"resources"`
		Sync           sync       `json:"sync"`
		OperationState struct {
			Phase      string `json:"phase"`
			SyncResult sync   `json:"syncResult"`
		} `json:"operationState"`
		SourceHydrator struct {
			LastSuccessfulOperation struct {
				DrySHA      string `json:"drySHA"`
				HydratedSHA string `json:"hydratedSHA"`
			} `json:"lastSuccessfulOperation"`
		} `json:"sourceHydrator"`
	} `json:"status"`
}

// readApplication goes by the revision that was compared, not the one last synced: a commit that changes nothing
// gets no sync.
func readApplication(a *application) *Deploy {
	status, to := &a.Status, a.Spec.Destination
	isLocal := strings.TrimSuffix(to.Server, "/") == "https://kubernetes.default.svc"
	if to.Server == "" {
		isLocal = to.Name == "in-cluster"
	}
	d := &Deploy{
		Revision: status.Sync.revision(), Remote: !isLocal,
		Commits: commitsOf(append([]string{status.Sync.Revision}, status.Sync.Revisions...)...),
	}
	if hydrated := status.SourceHydrator.LastSuccessfulOperation; hydrated.HydratedSHA == d.Revision {
		d.Commits = append(d.Commits, commitsOf(hydrated.DrySHA)...)
	}
	sources := a.Spec.Sources
	if len(sources) == 0 && a.Spec.Source != nil {
		sources = append(sources, *a.Spec.Source)
	}
	if len(sources) > 0 && !slices.ContainsFunc(sources, applicationSource.isGit) {
		d.NoCommits = "its source is a chart or an OCI image, which reports versions, not commits; " +
			"name no revision, and wait for the two goals ready and jsonpath={.status.sync.revision}=VERSION"
	}
	for _, c := range status.Conditions {
		if strings.HasSuffix(c.Type, "Error") {
			d.Error = cmp.Or(d.Error, c.Message)
			d.CannotBuild = d.CannotBuild || strings.Contains(c.Message, "failed to generate manifest")
		}
	}

	operation := &status.OperationState
	d.Requested = a.Operation != nil && operation.Phase != "Running"
	if d.Requested {
		return d
	}
	isUnderWay := operation.Phase != "Succeeded" && operation.SyncResult.revision() == d.Revision
	if isUnderWay {
		// It has what the sync has got to. What comes in a later wave is still the old release's.
		d.Stage = Applied
		for _, r := range operation.SyncResult.Resources {
			if r.HookType != "" || r.Status == "Synced" {
				d.Objects = append(d.Objects, r.object())
			}
		}
	}
	if status.Sync.Status == "Synced" && operation.Phase != "Running" {
		d.Stage = Applied
		for _, r := range status.Resources {
			// A hook has no status here, nor has what Argo CD does not manage.
			if r.Status == "Synced" && !r.RequiresPruning {
				d.Objects = append(d.Objects, r.object())
			}
		}
	}
	return d
}
