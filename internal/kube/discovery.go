package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/kwait/kwait/internal/redact"
)

// Kubernetes 1.27 to 1.29 serve aggregated discovery as v2beta1, which has the fields of v2. client-go asks for v2
// alone, and so reads every group of such a server by itself.
const acceptIndex = discovery.AcceptV2 + ",application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList," +
	discovery.AcceptV1

// errNoAnswer does not wrap context.DeadlineExceeded, or it would pass for the wait's own timeout.
var errNoAnswer = errors.New("no answer")

// apis is what discovery has told of a cluster.
type apis struct {
	// versions are in the server's order of priority, and a group's preferred one is its first.
	versions []schema.GroupVersion
	// A version that has not been read is in neither map.
	kinds  map[schema.GroupVersion][]Kind
	failed map[schema.GroupVersion]error
}

func newAPIs() apis {
	return apis{kinds: map[schema.GroupVersion][]Kind{}, failed: map[schema.GroupVersion]error{}}
}

func (a *apis) merge(other apis) {
	a.versions = slices.Concat(a.versions, other.versions)
	maps.Copy(a.failed, other.failed)
	for version, kinds := range other.kinds {
		a.kinds[version] = kinds
		delete(a.failed, version)
	}
}

// unread gives the versions of these groups whose kinds are not known.
func (a *apis) unread(groups []string) []schema.GroupVersion {
	var unread []schema.GroupVersion
	for _, version := range a.versions {
		if _, read := a.kinds[version]; !read && slices.Contains(groups, version.Group) {
			unread = append(unread, version)
		}
	}
	return unread
}

// readIndex reads /api and /apis in one round trip. The second request waits until the first has a connection, so
// that the two share it, and a credential plugin that fails runs once.
func (c *Catalog) readIndex(ctx context.Context) (apis, error) {
	defer c.setDialed()
	connected, setConnected := context.WithCancel(context.Background())
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { setConnected() }}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	var named apis
	var namedErr error
	var reading sync.WaitGroup
	reading.Go(func() {
		defer setConnected()
		if named, namedErr = c.readRoot(httptrace.WithClientTrace(ctx, trace), "/apis"); namedErr != nil {
			cancel(namedErr)
		}
	})
	<-connected.Done()

	core, coreErr := newAPIs(), ctx.Err()
	if coreErr == nil {
		c.setDialed()
		core, coreErr = c.readRoot(ctx, "/api")
	}
	reading.Wait()
	if apierrors.IsNotFound(coreErr) { // A server may have no core group.
		core, coreErr = newAPIs(), nil
	}
	if err := cmp.Or(namedErr, coreErr); err != nil {
		return apis{}, err
	}
	core.merge(named)
	return core, nil
}

// rootDocument has the fields of each form of /api and /apis.
type rootDocument struct {
	// Items is the aggregated form of both.
	Items    []apidiscoveryv2.APIGroupDiscovery `json:"items"`
	Versions []string                           `json:"versions"`
	Groups   []metav1.APIGroup                  `json:"groups"`
}

func (c *Catalog) readRoot(ctx context.Context, path string) (apis, error) {
	body, err := c.discoverer.RESTClient().Get().AbsPath(path).SetHeader("Accept", acceptIndex).Do(Quietly(ctx)).Raw()
	if err != nil {
		return apis{}, redact.Error(err)
	}
	var document rootDocument
	if err := json.Unmarshal(body, &document); err != nil {
		return apis{}, fmt.Errorf("the answer to %s is not that of an API server: %w", path, err)
	}
	items := apidiscoveryv2.APIGroupDiscoveryList{Items: document.Items}
	aggregated, lists, failed := discovery.SplitGroupsAndResources(items)

	found := newAPIs()
	maps.Copy(found.failed, failed)
	for _, version := range document.Versions {
		found.versions = append(found.versions, schema.GroupVersion{Version: version})
	}
	for _, group := range slices.Concat(document.Groups, aggregated.Groups) {
		for _, version := range group.Versions {
			found.versions = append(found.versions, schema.GroupVersion{Group: group.Name, Version: version.Version})
		}
	}
	for version, list := range lists {
		found.kinds[version] = kindsOf(version, list.APIResources)
	}
	return found, nil
}

// readVersions reads the kinds of these versions, all at once.
func (c *Catalog) readVersions(ctx context.Context, versions []schema.GroupVersion) apis {
	ctx, cancel := context.WithTimeout(Quietly(ctx), answerWithin)
	defer cancel()
	found := newAPIs()
	var mutex sync.Mutex
	var reading sync.WaitGroup
	for _, version := range versions {
		reading.Go(func() {
			list, err := c.discoverer.ServerResourcesForGroupVersionWithContext(ctx, version.String())
			mutex.Lock()
			defer mutex.Unlock()
			if err != nil {
				found.failed[version] = redact.Error(withoutDeadline(err))
			} else {
				found.kinds[version] = kindsOf(version, list.APIResources)
			}
		})
	}
	reading.Wait()
	return found
}

func withoutDeadline(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errNoAnswer
	}
	return err
}

func kindsOf(version schema.GroupVersion, resources []metav1.APIResource) []Kind {
	names := map[string]bool{}
	for _, resource := range resources {
		names[resource.Name] = true
	}
	var kinds []Kind
	for _, resource := range resources {
		if strings.Contains(resource.Name, "/") {
			continue
		}
		kinds = append(kinds, Kind{
			GVK:    version.WithKind(resource.Kind),
			Plural: resource.Name, Singular: cmp.Or(resource.SingularName, strings.ToLower(resource.Kind)),
			ShortNames: resource.ShortNames, Categories: resource.Categories, Namespaced: resource.Namespaced,
			HasStatus: names[resource.Name+"/status"], HasScale: names[resource.Name+"/scale"],
		})
	}
	return kinds
}
