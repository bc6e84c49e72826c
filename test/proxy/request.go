package proxy

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Request is a request in the terms of the Kubernetes API.
type Request struct {
	Time time.Time
	// Verb is get, list or watch for a read, and otherwise the HTTP method in lower case.
	Verb string
	// Resource is plural, and ends with any subresource, as in "pods/log". It is empty for discovery.
	Resource        string
	Namespace, Name string
	URL             *url.URL
	Header          http.Header
}

func (r Request) String() string { return r.Verb + " " + r.URL.RequestURI() }

func describe(r *http.Request) Request {
	request := Request{Time: time.Now(), Verb: strings.ToLower(r.Method), URL: r.URL, Header: r.Header}
	parts := strings.Split(strings.Trim(r.URL.Path, "/"), "/")
	switch {
	case parts[0] == "api" && len(parts) > 2:
		parts = parts[2:]
	case parts[0] == "apis" && len(parts) > 3:
		parts = parts[3:]
	default:
		return request
	}
	if parts[0] == "namespaces" && len(parts) > 2 && parts[2] != "status" && parts[2] != "finalize" {
		request.Namespace, parts = parts[1], parts[2:]
	}
	request.Resource = parts[0]
	if len(parts) > 1 {
		request.Name = parts[1]
	}
	if len(parts) > 2 {
		request.Resource += "/" + parts[2]
	}
	if r.Method == http.MethodGet && request.Name == "" {
		request.Verb = "list"
		if watch := r.URL.Query().Get("watch"); watch == "true" || watch == "1" {
			request.Verb = "watch"
		}
	}
	return request
}

// Match chooses requests. It runs under the proxy's lock, so it may keep state and must not call the proxy.
type Match func(Request) bool

// Any matches every request.
func Any(Request) bool { return true }

// Discovery matches the requests that are for no resource.
func Discovery(r Request) bool { return r.Resource == "" }

// StreamingList matches the watches that ask for the initial events.
func StreamingList(r Request) bool {
	return r.Verb == "watch" && r.URL.Query().Get("sendInitialEvents") == "true"
}

// Verb matches any of the verbs.
func Verb(verbs ...string) Match {
	return func(r Request) bool { return slices.Contains(verbs, r.Verb) }
}

// Resource matches any of the resources, such as "deployments" or "pods/log".
func Resource(resources ...string) Match {
	return func(r Request) bool { return slices.Contains(resources, r.Resource) }
}

// All matches what each of the matches does. It asks them in order, and stops at the first that says no.
func All(matches ...Match) Match {
	return func(r Request) bool {
		return !slices.ContainsFunc(matches, func(match Match) bool { return !match(r) })
	}
}

// First matches the first few requests that match does.
func First(count int, match Match) Match {
	return All(match, func(Request) bool {
		count--
		return count >= 0
	})
}
