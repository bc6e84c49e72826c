package diagnose

import (
	"regexp"
	"strings"
)

// This file holds all that rests on the wording of a container runtime
// (containerd 1 and 2, CRI-O). Whatever it does not know is able to heal.

type pullFault int

const (
	pullUnknown pullFault = iota
	pullNotFound
	pullDenied
)

// References and addresses could hold any word, such as "denied" or "404".
var quotedOrURL = regexp.MustCompile(`"[^"]*"|https?://\S+`)

func classifyPull(message string) pullFault {
	text := strings.ToLower(quotedOrURL.ReplaceAllString(message, ""))
	switch {
	// With mirrors, one message has several causes. One that may pass is enough.
	case containsAny(text, "dial tcp", "i/o timeout", "connection reset", "deadline exceeded", "tls handshake", "unexpected eof",
		"toomanyrequests", "too many requests", "rate limit", "quota exceeded", "qps exceeded",
		"internal server error", "bad gateway", "service unavailable", "gateway timeout"):
		return pullUnknown
	case containsAny(text, "401 unauthorized", "403 forbidden", "pull access denied", "insufficient_scope", "no basic auth credentials",
		"unauthorized: ", "denied: ", "access to the resource is denied", "authentication required", "invalid username/password",
		"403 (forbidden)", "401 (unauthorized)"):
		return pullDenied
	case containsAny(text, "manifest unknown", "name unknown", "no match for platform", "no image found in"),
		// A layer or local content that is "not found" is another matter than the reference.
		strings.Contains(text, "failed to resolve") && containsAny(text, ": not found", "404 not found"),
		strings.Contains(text, "reading manifest") && strings.Contains(text, "not found"):
		return pullNotFound
	default:
		return pullUnknown
	}
}

// cannotStart tells a wrong command, which CRI-O reports while creating the
// container, from a runtime that is slow or busy.
func cannotStart(message string) bool {
	return containsAny(message, "executable file", "no command specified", "exec format error", "unable to start container process",
		"unable to find user", "no users found")
}

// probedTheDead tells of a probe that met a container which had just exited. The exit is the news.
func probedTheDead(message string) bool {
	return containsAny(message, "CONTAINER_EXITED", "no running task found", "cannot exec in a stopped", "container is not created or running")
}

var runtimePreamble = regexp.MustCompile(`^(Back-off pulling image "[^"]*"(: |$)|Failed to pull image "[^"]*": |ErrImagePull: |` +
	`rpc error: code = \w+ desc = |failed to (pull and unpack image|resolve reference|resolve image)( "[^"]*")?: |failed to do request: |` +
	`failed to create (containerd|shim) task: |OCI runtime create failed: |runc create failed: |` +
	`unable to start container process: |error during container init: |container create failed: )+`)

// innermost drops the layers that a runtime wraps around its cause.
func innermost(message string) string {
	return strings.TrimSuffix(runtimePreamble.ReplaceAllString(message, ""), ": unknown")
}
