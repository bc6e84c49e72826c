package resolver

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/parent"
)

// NewForConfigs makes a Resolver for several clusters, each under a name of your choice. A target is waited for in
// the cluster that the Context of its ID names, and all of them must be ready at the same moment. The name "" is for
// the targets that name none.
//
// An Argo CD Application, or a Flux object with a kubeConfig, is followed into the cluster that it deploys to if that
// is among these: see Options.Destinations. No other cluster is ever connected to. NewForConfigs makes no request.
// Credential plugins run a few at a time, and once for each user.
func NewForConfigs(configs map[string]*rest.Config, options Options) (*Resolver, error) {
	clients, logins := map[string]client.Client{}, &kube.Logins{}
	destinations := kube.Destinations{}
	maps.Copy(destinations, options.Destinations)
	for _, name := range slices.Sorted(maps.Keys(configs)) {
		if configs[name] == nil {
			return nil, fmt.Errorf("the config of the context %q is nil", name)
		}
		connection, err := logins.Connect(configs[name])
		if err != nil {
			return nil, fmt.Errorf("context %q: %w", name, err)
		}
		clients[name] = connection
		destinations.AddServer(configs[name].Host, name)
	}
	options.Destinations = destinations
	return NewForClients(clients, options)
}

// NewForClients is NewForConfigs for clients of your own, each of which is used as [New] uses a reader. Their
// addresses are not known, so a destination that is given by its server needs an entry in Options.Destinations.
func NewForClients(clients map[string]client.Client, options Options) (*Resolver, error) {
	r := &Resolver{clients: map[string]kube.Interface{}, options: options.withDefaults()}
	for name, next := range clients {
		r.clients[name] = kube.Adapt(next, next.RESTMapper())
	}
	for destination, name := range options.Destinations {
		if r.clients[name] == nil {
			return nil, fmt.Errorf("the destination %q is given the context %q, which is not one of %q",
				destination, name, slices.Sorted(maps.Keys(clients)))
		}
	}
	return r, nil
}

// destinationContext gives the cluster of the Resolver that a parent deploys to.
func (r *Resolver) destinationContext(to parent.Destination) (string, bool) {
	exists := func(name string) bool { return r.clients[name] != nil }
	return kube.Destinations(r.options.Destinations).ContextOf(to.Name, to.Server, exists)
}
