package faults

import (
	"testing"
	"time"

	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/test/proxy"
)

// It does not run beside the other tests, since the last read has little time.
func TestManyMissingObjectsAtADistance(t *testing.T) {
	kinds := map[string]string{
		"ConfigMap": "v1", "Secret": "v1", "Service": "v1", "ServiceAccount": "v1",
		"Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "Ingress": "networking.k8s.io/v1",
	}
	s := newScene(t)
	var documents []string
	for _, namespace := range numbered(s.namespace+"-", 8) {
		for kind, version := range kinds {
			for _, name := range numbered("missing-", 4) {
				documents = append(documents, manifest(version, kind, namespace, name))
			}
		}
	}
	s.proxy.SetRoundTrip(200 * time.Millisecond)
	s.kwait("-f", writeFile(t, "missing.yaml", documents...), "--timeout=8s").finish(resolver.OutcomeTimeout)

	// The watches need three. On a busy machine the last read is slow enough to be sent on three more.
	t.Logf("%d requests on %d connections", len(s.proxy.Requests(proxy.Any)), s.proxy.Connections())
	if count := s.proxy.Connections(); count > 10 {
		t.Errorf("%d connections", count)
	}
}

func TestManyFeedsSyncInOneRoundTrip(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.proxy.SetRoundTrip(200 * time.Millisecond)
	source := feed.NewSource(s.connect(), 0)
	var feeds []runningFeed
	for _, name := range numbered("missing-", 256) {
		query := s.deployments()
		query.Name = name
		feeds = append(feeds, startFeedOn(t, source, query))
	}
	for _, f := range feeds {
		f.skipTo(feed.Synced)
	}
	if count := s.proxy.Connections(); count > 10 {
		t.Errorf("%d connections, where the watches need 3", count)
	}

	// No list is answered, so a feed that waited for another's turn would ask only after that one had failed.
	names := map[string]bool{}
	all := make(chan struct{})
	hang := s.proxy.Hang(proxy.All(proxy.Verb("list"), func(r proxy.Request) bool {
		if name := r.URL.Query().Get("fieldSelector"); !names[name] {
			names[name] = true
			if len(names) == len(feeds) {
				close(all)
			}
		}
		return true
	}))
	for _, f := range feeds {
		f.sync <- struct{}{}
	}
	select {
	case <-all:
	case <-soon(t).Done():
		t.Fatal("some feeds never asked")
	}
	hang.Clear()
	for _, f := range feeds {
		f.want(feed.Synced)
	}
}
