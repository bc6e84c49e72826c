package diagnose

import (
	"regexp"
	"strings"

	"github.com/kwait/kwait/internal/text"
)

// This file holds all that depends on the wording of a container runtime (containerd 1 and 2, CRI-O). An error that is
// not recognised here is taken to be one that may heal.

type pullFault int

const (
	pullUnknown pullFault = iota
	pullNotFound
	pullDenied
)

// References and addresses could hold any word, such as "denied" or "404".
var quotedOrURL = regexp.MustCompile(`"[^"]*"|https?://\S+`)

func classifyPull(message string) pullFault {
	message = strings.ToLower(quotedOrURL.ReplaceAllString(message, ""))
	switch {
	// With mirrors, one message has several causes. If any of them is temporary, the pull may yet succeed.
	case text.ContainsAny(message, "dial tcp", "i/o timeout", "connection reset",
		"deadline exceeded", "tls handshake", "unexpected eof",
		"toomanyrequests", "too many requests", "rate limit", "quota exceeded", "qps exceeded",
		"internal server error", "bad gateway", "service unavailable", "gateway timeout"):
		return pullUnknown
	case text.ContainsAny(message, "401 unauthorized", "403 forbidden", "pull access denied",
		"insufficient_scope", "no basic auth credentials",
		"unauthorized: ", "denied: ", "access to the resource is denied",
		"authentication required", "invalid username/password",
		"403 (forbidden)", "401 (unauthorized)"):
		return pullDenied
	case text.ContainsAny(message, "manifest unknown", "name unknown", "no match for platform", "no image found in"),
		// "Not found" counts only for the image's reference, and not for a layer or for local content.
		strings.Contains(message, "failed to resolve") && text.ContainsAny(message, ": not found", "404 not found"),
		strings.Contains(message, "reading manifest") && strings.Contains(message, "not found"):
		return pullNotFound
	default:
		return pullUnknown
	}
}

// cannotStart tells a wrong command, which CRI-O reports while creating the
// container, from a runtime that is slow or busy.
func cannotStart(message string) bool {
	return text.ContainsAny(message, "executable file", "no command specified", "exec format error",
		"unable to start container process",
		"unable to find user", "no users found")
}

var runtimePreamble = regexp.MustCompile(`^(Back-off pulling image "[^"]*"(: |$)|Failed to pull image "[^"]*": |` +
	`ErrImagePull: |rpc error: code = \w+ desc = |failed to do request: |` +
	`failed to (pull and unpack image|resolve reference|resolve image)( "[^"]*")?: |` +
	`failed to create (containerd|shim) task: |OCI runtime create failed: |runc create failed: |` +
	`unable to start container process: |error during container init: |container create failed: )+`)

// innermost drops the layers that a runtime wraps around its cause.
func innermost(message string) string {
	return strings.TrimSuffix(runtimePreamble.ReplaceAllString(message, ""), ": unknown")
}
