package changes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/internal/helm"
	"github.com/kwait/kwait/internal/manifest/decode"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// maxItems keeps what is shown to a few lines.
const maxItems = 8

// Comparison is how a release differs from the one before it.
type Comparison struct {
	status.Changes
	// NewData has the ConfigMaps and Secrets whose data differs, each as "configmap/settings in shop".
	NewData map[string]bool
}

// Focus names the workload and the container that failed, whose changes are listed first. Either field may be empty.
type Focus struct {
	Workload  target.ID
	Container string
}

func (c *Comparison) setItems(items []string) {
	for _, item := range items[:min(len(items), maxItems)] {
		c.Items = append(c.Items, text.ClipTo(item, 200))
	}
	c.More = len(items) - len(c.Items)
}

// Revision is one ReplicaSet or ControllerRevision of a workload.
type Revision struct {
	Number   int64
	Template corev1.PodTemplateSpec
	// Began is when the revision was created, or zero if the workload has been rolled back to it. IsServing tells that
	// the revision has available pods.
	Began     metav1.Time
	IsServing bool
}

// RevisionOf reduces a ReplicaSet or a ControllerRevision. It reports false for any other object, or a malformed one.
func RevisionOf(object runtime.Object) (Revision, bool) {
	switch o := object.(type) {
	case *appsv1.ReplicaSet:
		number, err := strconv.ParseInt(o.Annotations["deployment.kubernetes.io/revision"], 10, 64)
		found := Revision{Number: number, Template: o.Spec.Template, IsServing: o.Status.AvailableReplicas > 0}
		if o.Annotations["deployment.kubernetes.io/revision-history"] == "" {
			found.Began = o.CreationTimestamp
		}
		return found, err == nil
	case *appsv1.ControllerRevision:
		var patch struct {
			Spec struct{ Template corev1.PodTemplateSpec }
		}
		err := json.Unmarshal(o.Data.Raw, &patch)
		return Revision{Number: o.Revision, Template: patch.Spec.Template, Began: o.CreationTimestamp}, err == nil
	default:
		return Revision{}, false
	}
}

// OfWorkload compares a workload's newest revision with the one that still serves, or else with the one before. It
// gives nil for a first install. If the newest revision began before earliest and no older one serves, this release is
// taken to have changed nothing.
func OfWorkload(id target.ID, revisions []Revision, container string, earliest time.Time) *Comparison {
	slices.SortFunc(revisions, func(a, b Revision) int { return cmp.Compare(b.Number, a.Number) })
	if len(revisions) == 0 {
		return nil
	}
	newest, older := &revisions[0], revisions[1:]
	serving := slices.IndexFunc(older, func(r Revision) bool { return r.IsServing })
	// A ControllerRevision has no record of a rollback to it, but it is then older than a revision with a lower number.
	isReused := newest.Began.IsZero() ||
		slices.ContainsFunc(older, func(r Revision) bool { return newest.Began.Before(&r.Began) })
	if !isReused && serving < 0 && newest.Began.Time.Before(earliest) {
		return &Comparison{Changes: status.Changes{Since: fmt.Sprintf("revision %d", newest.Number)}}
	}
	if len(older) == 0 {
		return nil
	}
	previous := &older[max(serving, 0)]
	c := &Comparison{Changes: status.Changes{
		Since: fmt.Sprintf("revision %d", previous.Number), Previous: strconv.FormatInt(previous.Number, 10),
		Command: fmt.Sprintf("kubectl rollout undo %s/%s --to-revision=%d -n %s%s",
			strings.ToLower(id.GroupKind.Kind), id.Name, previous.Number, id.Namespace, contextFlag("--context", id)),
	}}
	items := ofTemplates(&previous.Template, &newest.Template, container)
	if len(items) == 0 { // A workload takes a new revision only for a new template.
		items = []string{"the pod template changed"}
	}
	c.setItems(items)
	return c
}

// contextFlag quotes the name unless every shell takes it as it is, since the command is meant to be pasted.
func contextFlag(flag string, id target.ID) string {
	switch {
	case id.Context == "":
		return ""
	case plainWord.MatchString(id.Context):
		return " " + flag + " " + id.Context
	default:
		return " " + flag + " '" + strings.ReplaceAll(id.Context, "'", `'\''`) + "'"
	}
}

var plainWord = regexp.MustCompile(`^[\w@:./-]+$`)

// OfRelease compares two revisions of a Helm release.
func OfRelease(id target.ID, before, after *helm.Contents, focus Focus) *Comparison {
	c := &Comparison{NewData: map[string]bool{}, Changes: status.Changes{
		Since: fmt.Sprintf("revision %d", before.Revision), Previous: strconv.Itoa(before.Revision),
		Command: fmt.Sprintf("helm rollback %s %d -n %s%s",
			id.Name, before.Revision, id.Namespace, contextFlag("--kube-context", id)),
	}}
	if before.ChartVersion != after.ChartVersion {
		c.Since += fmt.Sprintf(" (chart %s → %s)", before.ChartVersion, after.ChartVersion)
	}
	focus.Workload.Context = ""
	objectID := func(object decode.Object) string { return object.ID.String() }
	was, is := byName(before.Objects, objectID), byName(after.Objects, objectID)

	// The failing workload comes first, and then the data that it may read.
	var failing, data, rest []string
	for _, key := range keysOfBoth(was, is) {
		old, now := was[key].Content, is[key].Content
		name, _, _ := strings.Cut(key, " ")
		switch {
		case old == nil || now == nil:
			rest = append(rest, name+" "+whatBecame(old != nil, now != nil))
		case is[key].ID.GroupKind.Group == "" && (now.GetKind() == "ConfigMap" || now.GetKind() == "Secret"):
			keys := ofNamed(name+" key", dataOf(old), dataOf(now))
			c.NewData[key], data = len(keys) > 0, append(data, keys...)
		case is[key].ID == focus.Workload:
			failing = ofObjects(old, now, focus.Container)
		default:
			for _, change := range ofObjects(old, now, "") {
				rest = append(rest, name+": "+change)
			}
		}
	}
	c.setItems(slices.Concat(failing, data, rest))
	return c
}

// dataOf gives the entries of a ConfigMap or a Secret. The keys are in quotes, as they are shown.
func dataOf(object *unstructured.Unstructured) map[string]any {
	all := map[string]any{}
	for _, field := range []string{"data", "binaryData", "stringData"} {
		entries, _ := object.Object[field].(map[string]any)
		for key, value := range entries {
			all[strconv.Quote(key)] = value
		}
	}
	return all
}

// ofObjects lists what differs between two objects. It leaves out the metadata, whose labels change with every version
// of a chart.
func ofObjects(before, after *unstructured.Unstructured, container string) []string {
	var found []string
	was, is := templateIn(before), templateIn(after)
	fieldsOf := func(object *unstructured.Unstructured) map[string]any {
		fields := maps.Clone(object.Object)
		spec, _ := fields["spec"].(map[string]any)
		for key, value := range spec {
			if key != "template" || was == nil || is == nil {
				fields["spec."+key] = value
			}
		}
		delete(fields, "metadata")
		delete(fields, "spec")
		return fields
	}
	if was != nil && is != nil {
		found = ofTemplates(was, is, container)
	}
	return append(found, ofNamed("", fieldsOf(before), fieldsOf(after))...)
}

// templateIn gives nil for an object with no pod template in its spec.
func templateIn(object *unstructured.Unstructured) *corev1.PodTemplateSpec {
	var template corev1.PodTemplateSpec
	content, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "template")
	fields, _ := content.(map[string]any)
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &template)
	if err != nil || len(template.Spec.Containers) == 0 {
		return nil
	}
	return &template
}
