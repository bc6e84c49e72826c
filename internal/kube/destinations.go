package kube

import (
	"maps"
	"slices"
	"strings"
)

// Destinations maps the name or the server address by which a deployer knows a cluster to a context. An address that a
// deployer gives is only ever compared with these keys, and never dialed.
type Destinations map[string]string

// AddServer maps a server to a context, unless the server has a context already.
func (d Destinations) AddServer(server, context string) {
	if _, found := d.Find("", server); !found {
		d[server] = context
	}
}

// ContextOf is like Find, and falls back on the context that has the destination's name. It finds only a context for
// which exists is true.
func (d Destinations) ContextOf(name, server string, exists func(context string) bool) (string, bool) {
	context, found := d.Find(name, server)
	if !found {
		context, found = name, name != ""
	}
	return context, found && exists(context)
}

// Find gives the context for a destination's name, or else for its server. Either may be empty.
func (d Destinations) Find(name, server string) (context string, found bool) {
	if context, found := d[name]; found && name != "" {
		return context, true
	}
	for _, key := range slices.Sorted(maps.Keys(d)) {
		if server != "" && normalServer(key) == normalServer(server) {
			return d[key], true
		}
	}
	return "", false
}

// normalServer gives one spelling of an API server's address.
func normalServer(address string) string {
	address = strings.TrimPrefix(strings.ToLower(address), "https://")
	return strings.TrimSuffix(strings.TrimRight(address, "/"), ":443")
}
