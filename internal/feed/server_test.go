package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/kube"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	allConfigMaps = Query{
		Kind: corev1.SchemeGroupVersion.WithKind("ConfigMap"), Resource: "configmaps", Form: Typed, Namespace: "shop",
	}

	errForbidden = apierrors.NewForbidden(schema.GroupResource{Resource: "configmaps"}, "", errors.New("no"))
	errInternal  = apierrors.NewInternalError(errors.New("boom"))
	errNoStreams = apierrors.NewInvalid(schema.GroupKind{Kind: "ListOptions"}, "", nil)
	errExpired   = apierrors.NewResourceExpired("too old resource version")
	// errHang, as a fault, leaves a request unanswered.
	errHang = errors.New("hang")
)

func onlyA() Query {
	query := allConfigMaps
	query.Name = "a"
	return query
}

// configMap carries its state in a label, which every form has.
func configMap(name, state string) *corev1.ConfigMap {
	labels := map[string]string{"state": state}
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, Labels: labels}}
}

// server answers lists and gets from its objects, and leaves the events of each watch to the test.
type server struct {
	kube.Interface

	mu      sync.Mutex
	objects map[string]string
	version int
	// listTime is how long each page of a list takes.
	listTime time.Duration
	// faults are by verb: stream, watch, short watch, list, probe or get; or by request, as in "list from 500".
	faults   map[string]error
	requests []string
	watches  []*scriptedWatch
}

type scriptedWatch struct {
	*watch.ProxyWatcher
	events chan watch.Event
}

// newServer takes objects as "name=state".
func newServer(objects ...string) *server {
	s := &server{objects: map[string]string{}, faults: map[string]error{}, version: 10}
	for _, object := range objects {
		s.set(object)
	}
	return s
}

func (s *server) set(object string) *corev1.ConfigMap {
	s.mu.Lock()
	defer s.mu.Unlock()
	name, state, _ := strings.Cut(object, "=")
	s.objects[name] = state
	s.version++
	changed := configMap(name, state)
	changed.ResourceVersion = strconv.Itoa(s.version)
	return changed
}

// fail with a nil error cures the verbs.
func (s *server) fail(err error, verbs ...string) *server {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, verb := range verbs {
		s.faults[verb] = err
	}
	return s
}

func (s *server) receive(ctx context.Context, verb, detail string) error {
	s.mu.Lock()
	s.requests = append(s.requests, verb+detail)
	err := cmp.Or(s.faults[verb+detail], s.faults[verb])
	s.mu.Unlock()
	if errors.Is(err, errHang) {
		<-ctx.Done()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (s *server) CanWatch() bool { return true }

func (s *server) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if err := s.receive(ctx, "get", ""); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	state, exists := s.objects[key.Name]
	if !exists {
		return apierrors.NewNotFound(schema.GroupResource{Resource: "configmaps"}, key.Name)
	}
	configMap(key.Name, state).DeepCopyInto(into.(*corev1.ConfigMap))
	return nil
}

func (s *server) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	raw := new(client.ListOptions).ApplyOptions(options).AsListOptions()
	verb, detail := "list", ""
	if raw.Limit == 1 {
		verb = "probe"
	}
	if raw.Continue+raw.ResourceVersion != "" {
		detail = " from " + raw.Continue + raw.ResourceVersion
	}
	if err := s.receive(ctx, verb, detail); err != nil {
		return err
	}
	if verb == "list" {
		time.Sleep(s.listTime)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	start, _ := strconv.Atoi(raw.Continue)
	names := slices.Sorted(maps.Keys(s.objects))[start:]
	if remaining := int64(len(names)) - raw.Limit; remaining > 0 {
		names = names[:raw.Limit]
		into.SetContinue(strconv.Itoa(start + len(names)))
		into.SetRemainingItemCount(&remaining)
	}
	into.SetResourceVersion(strconv.Itoa(s.version))
	if list, ok := into.(*corev1.ConfigMapList); ok {
		for _, name := range names {
			list.Items = append(list.Items, *configMap(name, s.objects[name]))
		}
	}
	return nil
}

func (s *server) Watch(ctx context.Context, _ client.ObjectList, options ...client.ListOption) (watch.Interface, error) {
	raw := new(client.ListOptions).ApplyOptions(options).AsListOptions()
	verb, detail := "watch", " from "+raw.ResourceVersion
	if raw.TimeoutSeconds != nil {
		verb = "short watch"
	}
	if raw.SendInitialEvents != nil {
		verb, detail = "stream", raw.ResourceVersion
	}
	if err := s.receive(ctx, verb, detail); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	events := make(chan watch.Event, 100)
	s.watches = append(s.watches, &scriptedWatch{watch.NewProxyWatcher(events), events})
	return s.watches[len(s.watches)-1], nil
}

// newest waits for the feed to settle, and gives the watch that it opened last.
func (s *server) newest() *scriptedWatch {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.watches[len(s.watches)-1]
}

func (s *server) send(kind watch.EventType, object string) {
	s.newest().events <- watch.Event{Type: kind, Object: s.set(object)}
}

func (s *server) sendBookmark(version, initialEventsEnd string) {
	bookmark := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{ResourceVersion: version}}
	if initialEventsEnd != "" {
		bookmark.Annotations = map[string]string{metav1.InitialEventsAnnotationKey: initialEventsEnd}
	}
	s.newest().events <- watch.Event{Type: watch.Bookmark, Object: bookmark}
}

func (s *server) sendError(err *apierrors.StatusError) {
	s.newest().events <- watch.Event{Type: watch.Error, Object: &err.ErrStatus}
}

func (s *server) cut() { close(s.newest().events) }

// takeRequests gives the requests since the last call.
func (s *server) takeRequests() []string {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func (s *server) wantRequests(t *testing.T, want ...string) {
	t.Helper()
	if got := s.takeRequests(); !slices.Equal(got, want) {
		t.Fatalf("requests: got %q, want %q", got, want)
	}
}

func sourceOf(reader client.Reader, poll time.Duration) *Source {
	if s, ok := reader.(*server); ok {
		return NewSource(s, poll)
	}
	return NewSource(kube.Adapt(reader, nil), poll)
}

// running is a feed in a synctest bubble.
type running struct {
	t     *testing.T
	sync  chan struct{}
	ended chan struct{}

	mu      sync.Mutex
	updates []Update[client.Object]
}

// run starts a feed. When the test ends it is cancelled, and must then end at once and leave no watch open.
func run(t *testing.T, source *Source, query Query) *running {
	t.Helper()
	r := &running{t: t, sync: make(chan struct{}, 1), ended: make(chan struct{})}
	feed := &Feed[client.Object]{
		Source: source, Query: query, Sync: r.sync,
		Keep: func(object client.Object) (client.Object, bool) { return object, object.GetName() != "unwanted" },
		Send: func(update Update[client.Object]) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.updates = append(r.updates, update)
		},
	}
	go func() {
		defer close(r.ended)
		feed.Run(t.Context())
	}()
	t.Cleanup(func() {
		if !r.hasEnded() {
			t.Error("the feed outlived its context")
		}
		s, ok := source.client.(*server)
		if ok && slices.ContainsFunc(s.watches, func(w *scriptedWatch) bool { return !w.Stopping() }) {
			t.Error("a watch was left open")
		}
	})
	return r
}

func (r *running) hasEnded() bool {
	synctest.Wait()
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

// take gives the updates since the last call.
func (r *running) take() []Update[client.Object] {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	updates := r.updates
	r.updates = nil
	return updates
}

// want checks the updates since the last call, each written as in "synced a=1 b=2".
func (r *running) want(want ...string) []Update[client.Object] {
	r.t.Helper()
	updates := r.take()
	if got := describe(updates); !slices.Equal(got, want) {
		r.t.Fatalf("updates: got %q, want %q", got, want)
	}
	return updates
}

func describe(updates []Update[client.Object]) []string {
	types := map[Type]string{
		Synced: "synced", CaughtUp: "caught up", Changed: "changed", Deleted: "deleted", Resumed: "resumed",
		Polling: "polling", Failing: "failing", Forbidden: "forbidden", Crowded: "crowded", KindGone: "kind gone",
	}
	var lines []string
	for _, update := range updates {
		words := []string{types[update.Type]}
		for _, object := range update.Items {
			words = append(words, fmt.Sprintf("%s=%s", object.GetName(), object.GetLabels()["state"]))
		}
		slices.Sort(words[1:])
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

// streaming starts a feed on a server with a=1, and takes it past its streaming list.
func streaming(t *testing.T, query Query) (*server, *running) {
	t.Helper()
	s := newServer()
	r := run(t, sourceOf(s, 0), query)
	s.send(watch.Added, "a=1")
	s.sendBookmark("11", "true")
	r.want("synced a=1")
	s.wantRequests(t, "stream")
	return s, r
}

// bubble runs a subtest on a fake clock.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func widget(name, state string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(allWidgets.Kind)
	object.SetNamespace("shop")
	object.SetName(name)
	object.SetLabels(map[string]string{"state": state})
	return object
}

var allWidgets = Query{
	Kind:     schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"},
	Resource: "widgets", Form: Typed, Namespace: "shop",
}
