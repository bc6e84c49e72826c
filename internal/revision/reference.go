package revision

import (
	"cmp"
	"path"
	"strings"
)

// likeness is how close a live image is to the wanted one, in rising order.
type likeness int

const (
	// different has another tag or digest, as an earlier release does.
	different likeness = iota
	// renamed has another name.
	renamed
	// untagged has a digest in place of the tag. The digest may as well be that of an earlier release.
	untagged
	// moved is the same image but for its registry or the start of its path.
	moved
	same
)

func compareReferences(wanted, live string) likeness {
	if sameText(wanted, live) {
		return same
	}
	want, got := parseReference(wanted), parseReference(live)
	if path.Base(want.repository) != path.Base(got.repository) {
		return renamed
	}
	switch {
	case want.digest != "":
		// A runtime ignores the tag beside a digest.
		if want.digest != got.digest {
			return different
		}
	case want.tag != "" && got.tag == "" && got.digest != "":
		return untagged
	case cmp.Or(want.tag, "latest") != cmp.Or(got.tag, "latest"):
		return different
	}
	if want.repository != got.repository {
		return moved
	}
	return same
}

// reference is an image's name in parts. The repository includes the registry.
type reference struct {
	repository, tag, digest string
}

// parseReference fills in what a runtime would. It refuses nothing: an invalid
// name is for the kubelet to report.
func parseReference(text string) reference {
	name, digest, _ := strings.Cut(strings.TrimSpace(text), "@")
	var tag string
	// A colon before the last slash belongs to the registry's port.
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		name, tag = name[:colon], name[colon+1:]
	}
	registry, rest, found := strings.Cut(name, "/")
	if !found || !strings.ContainsAny(registry, ".:") && registry != "localhost" {
		registry, rest = "docker.io", name
	}
	registry = strings.ToLower(registry)
	if registry == "index.docker.io" || registry == "registry-1.docker.io" {
		registry = "docker.io"
	}
	if registry == "docker.io" && !strings.Contains(rest, "/") {
		rest = "library/" + rest
	}
	return reference{repository: registry + "/" + rest, tag: tag, digest: digest}
}
