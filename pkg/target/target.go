// Package target describes what to wait for: an object or a selector, its
// goal, where it was asked for, and what its manifest expects of it.
package target

import (
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// ID names an object. It has no version, so it is the same however the object
// is read, and it can be a map key.
type ID struct {
	GroupKind schema.GroupKind
	// Namespace is ignored when the kind turns out to be cluster-scoped.
	Namespace string
	Name      string
	// Context names the cluster, in a wait on several. It is empty for the Resolver's own.
	Context string
}

// String returns the form "deployment/web in shop", and after that the context if it is set.
func (id ID) String() string {
	text := strings.ToLower(id.GroupKind.Kind)
	if id.Name != "" {
		text += "/" + id.Name
	}
	if id.Namespace != "" {
		text += " in " + id.Namespace
	}
	if id.Context != "" {
		text += " (context " + strconv.Quote(id.Context) + ")"
	}
	return text
}

// Target is one thing to wait for. Only ID is required.
type Target struct {
	// ID has no Name when Selector is set; no Namespace then means all of them.
	ID       ID
	Selector *Selector
	// Version is the API version to read if the server serves it, such as "v1".
	Version string
	Goal    Goal
	Source  Source
	// Manifest is nil for a target that did not come from one.
	Manifest *Manifest
	// Revisions, when set, are those that a parent must have deployed. For a Flux or Argo CD object they are commits
	// in lower case, whole or cut to seven digits or more, and any one will do. An entry "A,B" asks for both commits
	// of an Application with several sources. For a Helm release there is one: a number, or NextRevision.
	Revisions []string
	// Checks is for a Helm release.
	Checks Checks
	// Timeout, when positive, is how long this target may take to meet its goal.
	Timeout time.Duration
	// Skip, when set, is the reason not to wait for this target at all.
	Skip string
	// SkipIfAbsent, when set, is the reason not to wait for it if it does not exist.
	SkipIfAbsent string
	// InstallHook is true if Helm makes this object when it installs a release, and not when it upgrades one.
	// One that is left from an earlier revision of the release is skipped.
	InstallHook bool
}

// Selector stands for whichever objects of a kind match at each moment.
type Selector struct {
	// Labels and Fields use kubectl's syntax. With neither, all objects match.
	Labels string
	Fields string
	// MinCount is how many must match. Less than 1 means 1.
	MinCount int
}

// String returns the selector as written, or "all".
func (s Selector) String() string {
	if s.Labels == "" && s.Fields == "" {
		return "all"
	}
	return strings.Trim(s.Labels+","+s.Fields, ",")
}

// Goal says when a target is done. The zero Goal means ready.
type Goal struct {
	// For holds values of the --for flag, such as "delete" or
	// "condition=Available". All must hold on one version of the object.
	For []string
	// FailOn holds values of the --fail-on flag. Any match is a failure.
	FailOn []string
}

// Source is the place in the input that asked for a target.
type Source struct {
	File string
	// Line counts from 1; it is 0 when unknown.
	Line int
}

// String returns "file:line", or less when less is known.
func (s Source) String() string {
	if s.Line == 0 {
		return s.File
	}
	return s.File + ":" + strconv.Itoa(s.Line)
}

// Checks says how live objects are compared with their manifests. The zero value compares both their images and their
// configuration.
type Checks struct {
	// IgnoreImages turns off the comparison of the configuration too.
	IgnoreImages, IgnoreConfig bool
	// Match has the keys of the labels and annotations whose live values must match the manifest's too.
	Match []string
	// IgnoreFields holds the paths of fields that are not compared, nor is anything beneath them. A path is written as
	// messages print it, such as "containers[app].env[MODE]".
	IgnoreFields []string
}

// Manifest has the few parts of an applied manifest that bear on the verdict.
type Manifest struct {
	// Images are those of the pod template, init containers included. The live object must have the same images. Leave
	// it empty to turn that check off.
	Images []Image
	// Fingerprint stands for the rest of the manifest, in a form that only kwait
	// makes and reads. Leave it empty to compare images alone.
	Fingerprint string
	// IgnoreFields holds the paths that are not compared: those of Checks, and those of the manifest's own annotation.
	IgnoreFields []string
	// Labels and Annotations have only the entries that the live object must have, and PodAnnotations those that its
	// pod template must have.
	Labels         map[string]string
	Annotations    map[string]string
	PodAnnotations map[string]string
	// UID and Generation are set when the manifest came back from the server.
	// The live object of that UID is stale until it reaches the generation.
	UID        types.UID
	Generation int64
	// AppliedByHelm is true if the record of a Helm release shows the manifest to have been applied.
	AppliedByHelm bool
	// HelmHook is true if a Helm hook has this name. A live hook that has succeeded is not compared.
	HelmHook bool
	// Paused is spec.paused of a Deployment.
	Paused bool
	// Suspended is spec.suspend of a Job.
	Suspended bool
	// HasTTL is true if a Job sets spec.ttlSecondsAfterFinished.
	HasTTL bool
	// ServiceAccountToken is true if a Secret has that type.
	ServiceAccountToken bool
}

// Image is the image of one container. A container may have no name in a
// custom resource.
type Image struct {
	Container string
	Reference string
}
