package parent

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// Inputs are the objects besides its own spec from which Flux makes a Helm release. A commit that changes only those
// leaves the HelmRelease's status as it was, until its controller gets to it.
type Inputs struct {
	// Chart is the HelmChart or the OCIRepository. It has no name before Flux has made a HelmChart.
	Chart  target.ID
	Values []target.ID
	// TargetNamespace is where the objects go that name none.
	TargetNamespace string
	// Version and Digest are those of the chart that was last attempted.
	Version, Digest string
	// Deployed is when Helm last began to deploy the release, and Settled when its Ready condition last changed.
	Deployed, Settled metav1.Time
	// Interval is how often the controller reads the values when nothing tells it of a change.
	Interval time.Duration
}

// HasAttempted tells whether the release has tried the chart that its source now has. For an OCI chart, Flux puts
// part of the digest in place of the version's build metadata.
func (in *Inputs) HasAttempted(chart *Artifact) bool {
	if _, digest, isOCI := strings.Cut(chart.Revision, "sha256:"); isOCI {
		return in.Digest == "" || strings.HasSuffix(in.Digest, digest)
	}
	return chart.Revision == "" || chart.Revision == in.Version
}

type crdPolicy struct {
	CRDs     string `json:"crds"`
	SkipCRDs bool   `json:"skipCRDs"`
}

type helmRelease struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		fluxSpec
		Chart *struct {
			Spec struct {
				ReconcileStrategy string    `json:"reconcileStrategy"`
				SourceRef         sourceRef `json:"sourceRef"`
			} `json:"spec"`
		} `json:"chart"`
		ChartRef        sourceRef       `json:"chartRef"`
		Interval        metav1.Duration `json:"interval"`
		TargetNamespace string          `json:"targetNamespace"`
		ValuesFrom      []sourceRef     `json:"valuesFrom"`
		Install         crdPolicy       `json:"install"`
		Upgrade         crdPolicy       `json:"upgrade"`
	} `json:"spec"`
	Status struct {
		Conditions                  conditions `json:"conditions"`
		HelmChart                   string     `json:"helmChart"`
		LastAttemptedRevision       string     `json:"lastAttemptedRevision"`
		LastAttemptedRevisionDigest string     `json:"lastAttemptedRevisionDigest"`
		LastAttemptedGeneration     int64      `json:"lastAttemptedGeneration"`
		History                     []struct {
			ChartVersion string      `json:"chartVersion"`
			LastDeployed metav1.Time `json:"lastDeployed"`
			Version      int         `json:"version"`
		} `json:"history"`
		Inventory inventory `json:"inventory"`
	} `json:"status"`
}

var runningAction = regexp.MustCompile(`^Running '(\w+)' action`)

// readHelmRelease takes the inventory to be the old one during an upgrade, and the rolled-back one after remediation.
func readHelmRelease(h *helmRelease) *Release {
	state, ready := &h.Status, h.Status.Conditions.find("Ready")
	r := newFluxRelease(h.Spec.fluxSpec, ready, state.Inventory)
	r.Inputs = h.inputs()
	h.addRevision(r)
	h.skipCRDs(r.Children)

	isRemediated := state.Conditions.find("Remediated").Status != ""
	hasOtherChart := len(state.History) > 0 && state.History[0].ChartVersion != r.Revision.Name
	if ready.Status == "True" && (isRemediated || hasOtherChart && r.Revision.NoCommits == "") {
		r.Unsettled = "its status is not yet that of " + r.Revision.Name
	}
	if max(ready.ObservedGeneration, state.LastAttemptedGeneration) < h.Metadata.Generation && !r.Suspended {
		return r
	}
	var action string
	if match := runningAction.FindStringSubmatch(state.Conditions.find("Reconciling").Message); match != nil {
		action = match[1]
	}
	isUndoing := action == "rollback" || action == "uninstall"
	switch {
	case ready.Status == "Unknown" && (action == "install" || action == "upgrade"):
		// status.observedGeneration, and the inventory, move only when the action ends.
		r.Stage, r.Began, r.Unlisted = Applying, ready.LastTransitionTime, h.labelled()
		r.Verdict = verdictOf(status.InProgress, reason.Deploying, ready.Message)
	case isRemediated || isUndoing:
		r.RolledBack = true
	case r.Unsettled != "":
	case ready.Reason == "InstallFailed", ready.Reason == "UpgradeFailed" && !hasOtherChart:
		r.Stage, r.Unlisted = Applied, h.labelled()
	case ready.Status == "True", ready.Reason == "TestFailed", action == "test":
		r.Stage = Applied
	}
	return r
}

// addRevision finds a commit only in the version of a chart that is built from each one. An OCI chart has its digest
// there.
func (h *helmRelease) addRevision(r *Release) {
	r.Revision.Name = h.Status.LastAttemptedRevision
	chart, hashes := h.Spec.Chart, hashesOf(r.Revision.Name)
	switch {
	case chart != nil && chart.Spec.ReconcileStrategy == "Revision" && chart.Spec.SourceRef.Kind == "GitRepository":
		r.Source = chart.Spec.SourceRef.id(h.Metadata)
		r.Revision.Commits = Commits{r.Source.String(): hashes}
	case chart == nil && h.Spec.ChartRef.Kind == "HelmChart" && (r.Revision.Name == "" || len(hashes) > 0):
		r.Revision.Commits = Commits{r.Inputs.Chart.String(): hashes}
	default:
		r.Revision.NoCommits = "it reports chart versions, not commits; " +
			"wait for the commit on the Kustomization that applies it, which waits for this too"
	}
}

func (h *helmRelease) inputs() *Inputs {
	state := &h.Status
	in := &Inputs{
		Chart: h.Spec.ChartRef.id(h.Metadata), Interval: h.Spec.Interval.Duration,
		TargetNamespace: h.labelled().Namespace,
		Version:         state.LastAttemptedRevision, Digest: state.LastAttemptedRevisionDigest,
		Settled: state.Conditions.find("Ready").LastTransitionTime,
	}
	if namespace, name, isMade := strings.Cut(state.HelmChart, "/"); isMade && h.Spec.Chart != nil {
		in.Chart = sourceRef{Kind: HelmChart.Kind, Namespace: namespace, Name: name}.id(h.Metadata)
	}
	for _, from := range h.Spec.ValuesFrom {
		kind := schema.GroupKind{Kind: from.Kind}
		in.Values = append(in.Values, target.ID{GroupKind: kind, Namespace: h.Metadata.Namespace, Name: from.Name})
	}
	if len(state.History) > 0 {
		in.Deployed = state.History[0].LastDeployed
	}
	return in
}

// skipCRDs is needed since the inventory lists the chart's crds folder whatever the policy. An upgrade skips that
// folder unless it is told otherwise.
func (h *helmRelease) skipCRDs(children []Child) {
	skips := h.Spec.Install.CRDs == "Skip" || h.Spec.Install.SkipCRDs
	if history := h.Status.History; len(history) > 0 && history[0].Version > 1 {
		skips = cmp.Or(h.Spec.Upgrade.CRDs, "Skip") == "Skip"
	}
	for i := range children {
		if skips && children[i].ID.GroupKind.Kind == "CustomResourceDefinition" {
			children[i].SkipIfAbsent = "Flux was told to skip the chart's CRDs"
		}
	}
}

// labelled goes by the labels that helm-controller puts on every object that it writes.
func (h *helmRelease) labelled() *Labelled {
	return &Labelled{
		Namespace: cmp.Or(h.Spec.TargetNamespace, h.Metadata.Namespace),
		Labels: map[string]string{
			HelmRelease.Group + "/name": h.Metadata.Name, HelmRelease.Group + "/namespace": h.Metadata.Namespace,
		},
	}
}
