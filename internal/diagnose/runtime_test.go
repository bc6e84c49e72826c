package diagnose

import "testing"

func TestClassifyPull(t *testing.T) {
	const (
		containerd1 = `failed to pull and unpack image "r.example/web:v9": failed to resolve reference "r.example/web:v9": `
		containerd2 = `failed to pull and unpack image "r.example/web:v9": failed to resolve image: `
		crio        = `initializing source docker://r.example/web:v9: `
	)
	for want, messages := range map[pullFault][]string{
		pullNotFound: {
			"rpc error: code = NotFound desc = " + containerd1 + "r.example/web:v9: not found",
			containerd2 + "r.example/web:v9: not found",
			`failed to pull and unpack image "r.example/web:v9": no match for platform in manifest: not found`,
			crio + "reading manifest v9 in r.example/web: manifest unknown",
			crio + "reading manifest v9 in r.example/web: name unknown: repository name not known to registry",
			`choosing an image from manifest list docker://r.example/web:v9: no image found in image index for architecture arm64`,
			`failed to pull and unpack image "r.example/rate-limit:v9": failed to resolve reference "r.example/rate-limit:v9": r.example/rate-limit:v9: not found`,
		},
		pullDenied: {
			containerd1 + "pull access denied, repository does not exist or may require authorization: server message: insufficient_scope: authorization failed",
			containerd1 + "pulling from host r.example failed with status code [manifests v9]: 403 Forbidden",
			containerd2 + "unexpected status from HEAD request to https://r.example/v2/web/manifests/v9: 401 Unauthorized",
			containerd2 + "pull access denied, repository does not exist or may require authorization: authorization failed: no basic auth credentials",
			crio + "reading manifest v9 in r.example/web: unauthorized: authentication required",
			crio + "reading manifest v9 in r.example/web: requested access to the resource is denied",
			crio + "unable to retrieve auth token: invalid username/password: unauthorized",
		},
		pullUnknown: {
			"",
			"something new",
			containerd1 + `failed to do request: Head "https://r.example/v2/denied/manifests/404": dial tcp: lookup r.example: no such host`,
			containerd2 + "unexpected status from HEAD request to https://r.example/v2/web/manifests/v9: 429 Too Many Requests",
			containerd2 + "unexpected status from HEAD request to https://r.example/v2/web/manifests/v9: 503 Service Unavailable",
			`failed to pull and unpack image "r.example/web:v9": failed to copy: httpReadSeeker: failed open: content at https://r.example/blobs/sha256:1 not found: not found`,
			`failed to pull and unpack image "r.example/web:v9": failed to extract layer: no space left on device`,
			crio + "reading manifest v9 in r.example/web: toomanyrequests: You have reached your pull rate limit",
			crio + "(Mirrors also failed: [m.example/web:v9: manifest unknown]): r.example/web:v9: pinging container registry r.example: i/o timeout",
			"pull QPS exceeded",
		},
	} {
		for _, message := range messages {
			if got := classifyPull(message); got != want {
				t.Errorf("class %d, want %d: %s", got, want, message)
			}
		}
	}
}

func TestInnermost(t *testing.T) {
	for message, want := range map[string]string{
		`Back-off pulling image "a:1"`: "",
		`Back-off pulling image "a:1": ErrImagePull: rpc error: code = NotFound desc = failed to pull and unpack image "a:1": failed to resolve reference "a:1": a:1: not found`:                 "a:1: not found",
		`failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create failed: unable to start container process: exec: "/x": permission denied: unknown`: `exec: "/x": permission denied`,
		"container create failed: executable file `/x` not found in $PATH": "executable file `/x` not found in $PATH",
		"something new": "something new",
	} {
		if got := innermost(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
