package faults

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/test/proxy"
)

func TestBigFeedProvesItsFreshness(t *testing.T) {
	t.Parallel()
	skipWithoutStreamingLists(t)
	s, names := newScene(t, "other"), numbered("c", 2100)
	s.createConfigMaps(names...)
	query := feed.Query{
		Kind: corev1.SchemeGroupVersion.WithKind("ConfigMap"), Form: feed.Unstructured, Namespace: s.namespace,
	}
	s.proxy.SetRoundTrip(500 * time.Millisecond) // A feed that is quick to list would just list again.
	f := startFeed(t, s.connect(), query)
	f.want(feed.Synced, names...)
	s.proxy.SetRoundTrip(0)
	removeOne := func() (name string) {
		name, names = names[0], names[1:]
		must(t, shared.Client.CoreV1().ConfigMaps(s.namespace).Delete(t.Context(), name, metav1.DeleteOptions{}))
		return name
	}
	requestSync := func() {
		s.setAvailable(0, "other") // A write to another kind moves the cluster's version, and no event tells of it.
		s.makeReady("other")
		f.sync <- struct{}{}
		f.want(feed.Resumed)
	}

	requestSync()
	t.Logf("an idle feed took %s", f.want(feed.CaughtUp).Took)

	s.proxy.SilenceConnections()
	removed := removeOne()
	requestSync()
	f.want(feed.Deleted, removed)
	t.Logf("a dead connection took %s", f.want(feed.CaughtUp).Took)

	isPage := func(r proxy.Request) bool { return r.URL.Query().Get("limit") == "500" }
	if pages := s.proxy.Requests(isPage); len(pages) > 0 {
		t.Errorf("it listed again: %v", pages)
	}

	// A watch that is held back proves nothing.
	s.proxy.HoldEvents(proxy.Any, proxy.AnyEvent)
	removeOne()
	asked := time.Now()
	requestSync()
	if update := f.want(feed.Synced, names...); update.Began.Before(asked) {
		t.Errorf("the read began at %s, before the request at %s", update.Began, asked)
	}
}
