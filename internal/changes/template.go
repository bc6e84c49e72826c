// Package changes says what a release has changed, by comparing it with the one before. It shows images, resources and
// probes from old to new. Of all that can hold a secret, such as variables and arguments, it shows only the names.
package changes

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/kwait/kwait/internal/text"
)

// ofTemplates lists what differs between two pod templates. first names the container whose changes lead the list.
func ofTemplates(before, after *corev1.PodTemplateSpec, first string) []string {
	was, is := containersOf(before), containersOf(after)
	names := keysOfBoth(was, is)
	if i := slices.Index(names, first); i > 0 {
		names = slices.Insert(slices.Delete(names, i, i+1), 0, first)
	}
	var found []string
	for _, name := range names {
		if was[name] == nil || is[name] == nil {
			found = append(found, "container "+name+" "+whatBecame(was[name] != nil, is[name] != nil))
			continue
		}
		for _, change := range ofContainers(was[name], is[name]) {
			if len(names) > 1 {
				change = "container " + name + ": " + change
			}
			found = append(found, change)
		}
	}
	volumeName := func(v corev1.Volume) string { return v.Name }
	found = append(found, ofNamed("volume",
		byName(before.Spec.Volumes, volumeName), byName(after.Spec.Volumes, volumeName))...)
	found = append(found, ofOtherFields(&before.Spec, &after.Spec,
		"containers", "initContainers", "volumes", "serviceAccount")...)
	found = append(found, ofNamed("pod annotation", before.Annotations, after.Annotations)...)
	return append(found, ofNamed("pod label", ownLabels(before), ownLabels(after))...)
}

// ownLabels leaves out the labels that change with every revision or chart version, and so tell nothing.
func ownLabels(template *corev1.PodTemplateSpec) map[string]string {
	labels := maps.Clone(template.Labels)
	for _, key := range []string{"pod-template-hash", "helm.sh/chart", "chart", "app.kubernetes.io/version"} {
		delete(labels, key)
	}
	return labels
}

func containersOf(template *corev1.PodTemplateSpec) map[string]*corev1.Container {
	containers := map[string]*corev1.Container{}
	for _, c := range slices.Concat(template.Spec.InitContainers, template.Spec.Containers) {
		containers[c.Name] = &c
	}
	return containers
}

func ofContainers(was, is *corev1.Container) []string {
	var found []string
	show := func(what, from, to string) {
		if from != to {
			found = append(found, what+" "+cmp.Or(from, "none")+" → "+cmp.Or(to, "none"))
		}
	}
	show("image", was.Image, newImage(was.Image, is.Image))
	envName := func(v corev1.EnvVar) string { return v.Name }
	found = append(found, ofNamed("env", byName(was.Env, envName), byName(is.Env, envName))...)
	found = append(found, ofNamed("env from", byName(was.EnvFrom, sourceName), byName(is.EnvFrom, sourceName))...)
	found = append(found, ofArguments(slices.Concat(was.Command, was.Args), slices.Concat(is.Command, is.Args))...)
	for _, name := range keysOfBoth(was.Resources.Requests, is.Resources.Requests) {
		show(string(name)+" request", quantity(was.Resources.Requests, name), quantity(is.Resources.Requests, name))
	}
	for _, name := range keysOfBoth(was.Resources.Limits, is.Resources.Limits) {
		show(string(name)+" limit", quantity(was.Resources.Limits, name), quantity(is.Resources.Limits, name))
	}
	found = append(found, ofProbes("readiness probe", was.ReadinessProbe, is.ReadinessProbe)...)
	found = append(found, ofProbes("liveness probe", was.LivenessProbe, is.LivenessProbe)...)
	found = append(found, ofProbes("startup probe", was.StartupProbe, is.StartupProbe)...)
	return append(found, ofOtherFields(was, is, "image", "env", "envFrom", "command", "args", "resources",
		"readinessProbe", "livenessProbe", "startupProbe")...)
}

// newImage gives the new image as it is shown: only its tag if the rest is unchanged.
func newImage(was, is string) string {
	name, tag, _ := strings.Cut(path.Base(is), ":")
	if was != is && tag != "" && !strings.Contains(name, "@") && strings.HasPrefix(was, strings.TrimSuffix(is, tag)) {
		return tag
	}
	return is
}

func sourceName(source corev1.EnvFromSource) string {
	if source.SecretRef != nil {
		return "secret/" + source.SecretRef.Name
	}
	return "configmap/" + ptr.Deref(source.ConfigMapRef, corev1.ConfigMapEnvSource{}).Name
}

func quantity(list corev1.ResourceList, name corev1.ResourceName) string {
	if amount, isSet := list[name]; isSet {
		return amount.String()
	}
	return ""
}

// Only a long flag's name is safe to show. A short flag may be joined to its value.
var longFlag = regexp.MustCompile(`^(--[a-z][\w.-]{0,60})(=|$)`)

// ofArguments names the long flags that differ. Any other argument is taken to be a value of the long flag before it.
func ofArguments(was, is []string) []string {
	byFlag := func(words []string) map[string][]string {
		flags, name := map[string][]string{}, ""
		for _, word := range words {
			if match := longFlag.FindStringSubmatch(word); match != nil {
				name = match[1]
			}
			flags[name] = append(flags[name], word)
		}
		return flags
	}
	before, after := byFlag(was), byFlag(is)
	var found []string
	if !slices.Equal(before[""], after[""]) {
		found = []string{"command changed"}
	}
	delete(before, "")
	delete(after, "")
	return append(found, ofNamed("argument", before, after)...)
}

func ofProbes(what string, was, is *corev1.Probe) []string {
	if equality.Semantic.DeepEqual(was, is) {
		return nil
	}
	if from, to := probeTarget(was), probeTarget(is); from != to {
		return []string{what + " " + from + " → " + to}
	}
	var found []string
	show := func(field string, from, to int32) {
		if from != to {
			found = append(found, fmt.Sprintf("%s %s %d → %d", what, field, from, to))
		}
	}
	show("initialDelaySeconds", was.InitialDelaySeconds, is.InitialDelaySeconds)
	show("periodSeconds", was.PeriodSeconds, is.PeriodSeconds)
	show("timeoutSeconds", was.TimeoutSeconds, is.TimeoutSeconds)
	show("failureThreshold", was.FailureThreshold, is.FailureThreshold)
	if len(found) == 0 {
		return []string{what + " changed"}
	}
	return found
}

// probeTarget says what a probe calls. It leaves out a command, a query and headers, which may hold a secret.
func probeTarget(probe *corev1.Probe) string {
	switch {
	case probe == nil:
		return "none"
	case probe.HTTPGet != nil:
		address, _, _ := strings.Cut(probe.HTTPGet.Path, "?")
		return "GET :" + probe.HTTPGet.Port.String() + address
	case probe.TCPSocket != nil:
		return "TCP :" + probe.TCPSocket.Port.String()
	case probe.GRPC != nil:
		return fmt.Sprintf("gRPC :%d", probe.GRPC.Port)
	default:
		return "a command"
	}
}

// ofOtherFields names the top-level fields that differ, except those in told, which the caller describes itself.
func ofOtherFields[T any](was, is *T, told ...string) []string {
	before, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(was) // An API type always converts.
	after, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(is)
	for _, field := range told {
		delete(before, field)
		delete(after, field)
	}
	return ofNamed("", before, after)
}

// ofNamed names the entries that were added, removed or changed, and shows no value.
func ofNamed[V any](what string, before, after map[string]V) []string {
	var found []string
	for _, name := range keysOfBoth(before, after) {
		was, existed := before[name]
		is, exists := after[name]
		if existed != exists || !equality.Semantic.DeepEqual(was, is) {
			found = append(found, text.JoinWith(" ", what, name, whatBecame(existed, exists)))
		}
	}
	return found
}

func whatBecame(existed, exists bool) string {
	switch {
	case !existed:
		return "added"
	case !exists:
		return "removed"
	default:
		return "changed"
	}
}

// byName indexes items by name. Of items with the same name the last counts, as it does for the kubelet.
func byName[T any](items []T, name func(T) string) map[string]T {
	named := make(map[string]T, len(items))
	for _, item := range items {
		named[name(item)] = item
	}
	return named
}

func keysOfBoth[M ~map[K]V, K cmp.Ordered, V any](a, b M) []K {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
