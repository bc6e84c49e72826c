package apitest

import (
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// BuiltInMapper knows the built-in kinds.
var BuiltInMapper = sync.OnceValue(func() meta.RESTMapper { return testrestmapper.TestOnlyStaticRESTMapper(scheme.Scheme) })

// Serve adds a kind to discovery. For a built-in kind that only makes the lookup quicker.
func (s *Server) Serve(kind schema.GroupVersionKind, scope meta.RESTScope) {
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	s.With(func() {
		s.served[kind.GroupKind()] = &meta.RESTMapping{Resource: resource, GroupVersionKind: kind, Scope: scope}
	})
}

// Discovery knows the built-in kinds, and the custom ones served so far.
func (s *Server) Discovery() meta.RESTMapper { return mapper{BuiltInMapper(), s} }

// AsClient gives the server as a whole client, whose methods for writing must not be called.
func (s *Server) AsClient() client.Client { return readingClient{Server: s} }

type readingClient struct {
	*Server
	unimplemented
}

// unimplemented is a level deeper than Server, so that the methods of both do not clash.
type unimplemented struct{ client.Client }

func (c readingClient) RESTMapper() meta.RESTMapper { return c.Discovery() }

type mapper struct {
	meta.RESTMapper
	server *Server
}

func (m mapper) RESTMapping(kind schema.GroupKind, versions ...string) (mapping *meta.RESTMapping, err error) {
	m.server.With(func() { mapping = m.server.served[kind] })
	if mapping != nil {
		return mapping, nil
	}
	return m.RESTMapper.RESTMapping(kind, versions...)
}
