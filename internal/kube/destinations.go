package kube

import (
	"maps"
	"slices"
	"strings"
)

// Destinations gives the context for the name or the server by which a deployer knows a cluster. An address that a
// deployer gives is only ever compared with these, and never dialed.
type Destinations map[string]string

// AddServer makes a context the one for a server, unless that has one.
func (d Destinations) AddServer(server, context string) {
	if _, found := d.Find("", server); !found {
		d[server] = context
	}
}

// ContextOf also takes a destination for the context of the same name. exists tells the contexts that may be read.
func (d Destinations) ContextOf(name, server string, exists func(context string) bool) (string, bool) {
	context, found := d.Find(name, server)
	if !found {
		context, found = name, name != ""
	}
	return context, found && exists(context)
}

// Find takes a name or a server. Either may be empty.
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
