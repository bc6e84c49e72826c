package gitops

import (
	"cmp"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/target"
)

type sourceRef struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

func (r sourceRef) id(parent metadata) target.ID {
	kind := schema.GroupKind{Group: sourceGroup, Kind: r.Kind}
	return target.ID{GroupKind: kind, Namespace: cmp.Or(r.Namespace, parent.Namespace), Name: r.Name}
}

type inventory struct {
	Entries []struct {
		ID      string `json:"id"`
		Version string `json:"v"`
	} `json:"entries"`
}

// An entry is NAMESPACE_NAME_GROUP_KIND, with "__" for each colon in the name. cli-utils has a parser, in a package
// that would link all of cli-runtime.
var entryID = regexp.MustCompile(`^([^_]*)_(.+)_([^_]*)_([^_]+)$`)

func (i inventory) objects() []Object {
	var objects []Object
	for _, entry := range i.Entries {
		if match := entryID.FindStringSubmatch(entry.ID); match != nil {
			kind := schema.GroupKind{Group: match[3], Kind: match[4]}
			id := target.ID{GroupKind: kind, Namespace: match[1], Name: strings.ReplaceAll(match[2], "__", ":")}
			objects = append(objects, Object{ID: id, Version: entry.Version})
		}
	}
	return objects
}

// remote stands for spec.kubeConfig, of which only the presence matters.
type remote struct{}

type kustomization struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		Suspend    bool      `json:"suspend"`
		KubeConfig *remote   `json:"kubeConfig"`
		SourceRef  sourceRef `json:"sourceRef"`
	} `json:"spec"`
	Status struct {
		Conditions                conditions `json:"conditions"`
		LastAttemptedRevision     string     `json:"lastAttemptedRevision"`
		LastAppliedRevision       string     `json:"lastAppliedRevision"`
		LastAppliedOriginRevision string     `json:"lastAppliedOriginRevision"`
		Inventory                 inventory  `json:"inventory"`
	} `json:"status"`
}

// The Reconciling condition names its step and revision, and keeps them when that step fails.
var reconcilingStep = regexp.MustCompile(`^(.+) for revision (\S+) with a timeout`)

// readKustomization cannot go by the two revisions alone. lastAttemptedRevision is set before the build, when the
// objects are still the old ones, and lastAppliedRevision only once they are healthy, which a bad release never is.
func readKustomization(k *kustomization) *Deploy {
	status, ready := &k.Status, k.Status.Conditions.find("Ready")
	d := &Deploy{
		Revision: cmp.Or(status.LastAttemptedRevision, status.LastAppliedRevision), Objects: status.Inventory.objects(),
		Suspended: k.Spec.Suspend, Remote: k.Spec.KubeConfig != nil, Source: k.Spec.SourceRef.id(k.Metadata),
	}
	var step string
	if match := reconcilingStep.FindStringSubmatch(status.Conditions.find("Reconciling").Message); match != nil {
		step, d.Revision = match[1], match[2]
	}
	d.Commits = commitsOf(d.Revision)
	if d.Revision == status.LastAppliedRevision {
		d.Commits = append(d.Commits, commitsOf(status.LastAppliedOriginRevision)...)
	}
	// The conditions are patched apart from the rest, and first.
	d.Unsettled = ready.Status == "True" && d.Revision != status.LastAppliedRevision
	if ready.Status == "False" {
		d.Error = ready.Message
	}
	// status.observedGeneration moves only on success, so it is the condition's that tells.
	if ready.ObservedGeneration != 0 && ready.ObservedGeneration < k.Metadata.Generation {
		return d
	}

	isChecking := ready.Status == "Unknown" && step == "Running health checks"
	if ready.Status == "True" && !d.Unsettled || isChecking || ready.Reason == "HealthCheckFailed" {
		d.Stage = Applied
	}
	lacksPath := ready.Reason == "ArtifactFailed" && strings.Contains(ready.Message, "path not found")
	d.CannotBuild = ready.Status == "False" && (ready.Reason == "BuildFailed" || lacksPath)
	return d
}

type helmRelease struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		Suspend    bool    `json:"suspend"`
		KubeConfig *remote `json:"kubeConfig"`
		Chart      *struct {
			Spec struct {
				ReconcileStrategy string    `json:"reconcileStrategy"`
				SourceRef         sourceRef `json:"sourceRef"`
			} `json:"spec"`
		} `json:"chart"`
		ChartRef sourceRef `json:"chartRef"`
	} `json:"spec"`
	Status struct {
		Conditions              conditions `json:"conditions"`
		LastAttemptedRevision   string     `json:"lastAttemptedRevision"`
		LastAttemptedGeneration int64      `json:"lastAttemptedGeneration"`
		History                 []struct {
			ChartVersion string `json:"chartVersion"`
		} `json:"history"`
		Inventory inventory `json:"inventory"`
	} `json:"status"`
}

const chartVersionsOnly = "it reports chart versions, not commits; " +
	"wait for the commit on the Kustomization that applies it, which waits for this too"

// readHelmRelease takes the inventory to be the old one during an upgrade, and the rolled-back one after remediation.
func readHelmRelease(h *helmRelease) *Deploy {
	status, ready := &h.Status, h.Status.Conditions.find("Ready")
	d := &Deploy{
		Revision: status.LastAttemptedRevision, Objects: status.Inventory.objects(),
		Suspended: h.Spec.Suspend, Remote: h.Spec.KubeConfig != nil,
	}
	// Only a chart that is built from each commit has that in its version. An OCI chart has its digest there.
	chart := h.Spec.Chart
	switch {
	case chart != nil && chart.Spec.ReconcileStrategy == "Revision" && chart.Spec.SourceRef.Kind == "GitRepository":
		d.Commits, d.Source = commitsOf(d.Revision), chart.Spec.SourceRef.id(h.Metadata)
	case chart == nil && h.Spec.ChartRef.Kind == "HelmChart" && (d.Revision == "" || len(commitsOf(d.Revision)) > 0):
		d.Commits = commitsOf(d.Revision)
	default:
		d.NoCommits = chartVersionsOnly
	}
	if ready.Status == "False" {
		d.Error = ready.Message
	}

	isRemediated := status.Conditions.find("Remediated").Status != ""
	hasOtherChart := len(status.History) > 0 && status.History[0].ChartVersion != d.Revision
	d.Unsettled = ready.Status == "True" && (isRemediated || hasOtherChart && d.NoCommits == "")
	if max(ready.ObservedGeneration, status.LastAttemptedGeneration) < h.Metadata.Generation {
		return d
	}
	reconciling := status.Conditions.find("Reconciling").Message
	switch {
	case ready.Status == "Unknown" && strings.HasPrefix(reconciling, "Running 'upgrade'"):
		d.Stage, d.Began = Applying, ready.LastTransitionTime
	case isRemediated || d.Unsettled:
	case ready.Status == "True", ready.Reason == "InstallFailed", ready.Reason == "TestFailed":
		d.Stage = Applied
	case ready.Reason == "UpgradeFailed" && !hasOtherChart:
		d.Stage = Applied
	}
	return d
}
