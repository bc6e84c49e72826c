// Package apitest is an API server in memory, for tests that run under a fake clock. No controller runs in it. The
// tests in the module test/ have the real server.
package apitest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// AllKinds stands for every kind in the maps of a Server.
	AllKinds = "*"
	// LogKind is the kind of a request for a container's log.
	LogKind = "log"
)

// ErrHang is the fault that leaves a request unanswered.
var ErrHang = errors.New("hang")

// Server reads and watches as a controller-runtime client does. Once it is in use, touch its fields only inside With.
type Server struct {
	// Faults are the answers to requests, by kind or by "KIND in NAMESPACE".
	Faults map[string]error
	// Held keeps the changes of a kind from its watches, and Lags makes them late.
	Held map[string]bool
	Lags map[string]time.Duration
	// Delays are how long the answer to a list or a watch of a kind is on its way.
	Delays map[string]time.Duration
	// LogTexts are by "POD/CONTAINER".
	LogTexts map[string]string
	Requests []Request
	// OnRequest, if set, is called before each request is answered, outside the lock.
	OnRequest func(Request)

	mu      sync.Mutex
	objects map[string]map[client.ObjectKey]client.Object
	// history holds the changes after the resource version compacted.
	history   []change
	compacted int
	watches   []*openWatch
	served    map[schema.GroupKind]*meta.RESTMapping
}

// Request is a get, a list or a watch. It has a name if it asks for one object.
type Request struct {
	Verb            string
	Kind            schema.GroupKind
	Namespace, Name string
}

type change struct {
	verb           watch.EventType
	before, object client.Object
}

// New gives an empty server.
func New() *Server {
	return &Server{
		Faults: map[string]error{}, Held: map[string]bool{}, Lags: map[string]time.Duration{},
		Delays: map[string]time.Duration{}, LogTexts: map[string]string{}, compacted: 1,
		objects: map[string]map[client.ObjectKey]client.Object{}, served: map[schema.GroupKind]*meta.RESTMapping{},
	}
}

// With runs the action under the server's lock, and then brings the watches up to date.
func (s *Server) With(action func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	action()
	s.watches = slices.DeleteFunc(s.watches, (*openWatch).hasEnded)
	for _, open := range s.watches {
		if kind := open.query.kind.Kind; !open.silent && !s.Held[AllKinds] && !s.Held[kind] {
			open.send(s.history[open.version-s.compacted:], s.Lags[AllKinds]+s.Lags[kind])
			open.version = s.version()
		}
	}
}

func (s *Server) version() int { return s.compacted + len(s.history) }

// Write stores or deletes an object, which must have its kind set. The server keeps it, and sets its resource version.
func (s *Server) Write(verb watch.EventType, object client.Object) {
	kind, key := object.GetObjectKind().GroupVersionKind().Kind, client.ObjectKeyFromObject(object)
	s.With(func() {
		if s.objects[kind] == nil {
			s.objects[kind] = map[client.ObjectKey]client.Object{}
		}
		object.SetResourceVersion(strconv.Itoa(s.version() + 1))
		s.history = append(s.history, change{verb, s.objects[kind][key], object})
		if s.objects[kind][key] = object; verb == watch.Deleted {
			delete(s.objects[kind], key)
		}
	})
}

// Compact forgets the past changes, so that no watch can start from an earlier version. It cuts those that are behind.
func (s *Server) Compact() {
	s.With(func() {
		s.compacted, s.history = s.version(), nil
		for _, open := range s.watches {
			if open.version < s.compacted {
				open.cut(nil)
			}
		}
	})
}

// Fail answers requests for the kinds with the error, and cuts their watches. A nil error ends that.
func (s *Server) Fail(err error, kinds ...string) {
	s.With(func() {
		for _, kind := range kinds {
			s.Faults[kind] = err
		}
		for _, open := range s.watches {
			if s.Faults[AllKinds] != nil || s.Faults[open.query.kind.Kind] != nil {
				open.cut(nil)
			}
		}
	})
}

// Cut ends the open watches of a kind, with an error in the stream or, for nil, with none.
func (s *Server) Cut(kind string, err *apierrors.StatusError) {
	s.eachWatch(kind, func(open *openWatch) { open.cut(err) })
}

// Silence makes the open watches of a kind send nothing more, as when their connection has died.
func (s *Server) Silence(kind string) {
	s.eachWatch(kind, func(open *openWatch) { open.silent = true })
}

// Watching gives the namespace of each open watch of a kind.
func (s *Server) Watching(kind string) (namespaces []string) {
	s.eachWatch(kind, func(open *openWatch) { namespaces = append(namespaces, open.query.options.Namespace) })
	return namespaces
}

func (s *Server) eachWatch(kind string, visit func(*openWatch)) {
	s.With(func() {
		for _, open := range s.watches {
			if !open.hasEnded() && (kind == AllKinds || kind == open.query.kind.Kind) {
				visit(open)
			}
		}
	})
}

// Receive records a request, and gives its fault.
func (s *Server) Receive(ctx context.Context, request Request) (err error) {
	if s.OnRequest != nil {
		s.OnRequest(request)
	}
	s.With(func() {
		s.Requests = append(s.Requests, request)
		kind := request.Kind.Kind
		err = cmp.Or(s.Faults[kind+" in "+request.Namespace], s.Faults[kind], s.Faults[AllKinds])
	})
	if errors.Is(err, ErrHang) {
		<-ctx.Done()
		return ctx.Err()
	}
	return err
}

// DelayAnswer returns once an answer about the kind would have arrived.
func (s *Server) DelayAnswer(ctx context.Context, kind string) {
	var delay time.Duration
	s.With(func() { delay = s.Delays[AllKinds] + s.Delays[kind] })
	if delay > 0 {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
}

// Scheme has the built-in kinds.
func (s *Server) Scheme() *runtime.Scheme { return scheme.Scheme }

// Get implements client.Reader.
func (s *Server) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	kind := into.GetObjectKind().GroupVersionKind().GroupKind()
	if err := s.Receive(ctx, Request{"get", kind, key.Namespace, key.Name}); err != nil {
		return err
	}
	var stored client.Object
	s.With(func() { stored = s.objects[kind.Kind][key] })
	if stored == nil {
		return apierrors.NewNotFound(schema.GroupResource{Resource: kind.Kind}, key.Name)
	}
	convert(stored, into)
	return nil
}

// List implements client.Reader. It gives all objects in one page.
func (s *Server) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	q := newQuery(list, options)
	err := s.Receive(ctx, q.request("list"))
	if err != nil {
		return err
	}
	s.With(func() {
		err = meta.SetList(list, s.matching(q))
		list.SetResourceVersion(strconv.Itoa(s.version()))
	})
	s.DelayAnswer(ctx, q.kind.Kind)
	return err
}

func (s *Server) matching(q *query) []runtime.Object {
	var found []client.Object
	for _, object := range s.objects[q.kind.Kind] {
		if q.matches(object) {
			found = append(found, object)
		}
	}
	slices.SortFunc(found, func(a, b client.Object) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	items := make([]runtime.Object, len(found))
	for i, object := range found {
		items[i] = q.inForm(object)
	}
	return items
}

// Logs gives the whole text, for any run of the container.
func (s *Server) Logs(ctx context.Context, namespace, pod, container string, _ bool, _ int) (text string, err error) {
	if err = s.Receive(ctx, Request{"get", schema.GroupKind{Kind: LogKind}, namespace, pod}); err != nil {
		return "", err
	}
	s.With(func() {
		if s.objects["Pod"][client.ObjectKey{Namespace: namespace, Name: pod}] == nil {
			err = apierrors.NewNotFound(schema.GroupResource{Resource: "pods"}, pod)
		} else {
			text = s.LogTexts[pod+"/"+container]
		}
	})
	return text, err
}

// Skew is that of the server's clock.
func (s *Server) Skew() time.Duration { return 0 }
