package resolver

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/parent"
)

// NewForConfigs makes a Resolver for several clusters, each under a name of your choice. A target is waited for in
// the cluster that the Context of its ID names, and all of them must be ready at the same moment. The name "" is for
// the targets that name none.
//
// An Argo CD Application, or a Flux object with a kubeConfig, is followed into the cluster that it deploys to if that
// is among these: see Options.Destinations. No other cluster is ever connected to. NewForConfigs makes no request.
func NewForConfigs(configs map[string]*rest.Config, options Options) (*Resolver, error) {
	r := &Resolver{clients: map[string]kube.Interface{}, servers: map[string]string{}, options: options.withDefaults()}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(configs))) {
		connection, err := kube.Connect(configs[name])
		if err != nil {
			return nil, fmt.Errorf("context %q: %w", name, err)
		}
		r.clients[name], r.servers[normalServer(configs[name].Host)] = kube.Adapt(connection, connection.Catalog), name
	}
	for destination, name := range options.Destinations {
		if r.clients[name] == nil {
			return nil, fmt.Errorf("the destination %q is given the context %q, which has no config", destination, name)
		}
	}
	return r, nil
}

// destinationContext gives the cluster of the Resolver that a parent deploys to.
func (r *Resolver) destinationContext(to parent.Destination) (string, bool) {
	for _, destination := range slices.Sorted(maps.Keys(r.options.Destinations)) {
		if destination == to.Name || to.Server != "" && normalServer(destination) == normalServer(to.Server) {
			name := r.options.Destinations[destination]
			return name, r.clients[name] != nil
		}
	}
	if name, found := r.servers[normalServer(to.Server)]; found && to.Server != "" {
		return name, true
	}
	return to.Name, to.Name != "" && r.clients[to.Name] != nil
}

// normalServer gives one spelling of an API server's address.
func normalServer(address string) string {
	address = strings.TrimPrefix(strings.ToLower(address), "https://")
	return strings.TrimSuffix(strings.TrimRight(address, "/"), ":443")
}
