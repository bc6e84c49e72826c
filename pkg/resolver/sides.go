package resolver

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/feed"
	"github.com/kwait/kwait/internal/workload"
)

const (
	// Side reads wait this long for the targets' first reads, so that one stream can serve them all.
	gatherFor = 500 * time.Millisecond
	// A stream is opened again for more labels this often, and then for all objects.
	maxWidenings = 2
)

// sideKind is a kind that is read for the sake of the targets. Each may be refused.
type sideKind = workload.Resource

const (
	sidePods           = workload.Pods
	sideReplicaSets    = workload.ReplicaSets
	sideEvents         = workload.Events
	sideClaims         = workload.Claims
	sideNodes          = workload.Nodes
	sideStorageClasses = workload.StorageClasses
	sideKinds          = workload.NumResources
)

// sides holds the side reads, and the facts that they bring.
type sides struct {
	kinds [sideKinds]*side
	// scopes are by namespace; "" is for the followers of Nodes and StorageClasses.
	scopes    map[string]*scope
	requested bool
}

// side is the reading of one kind.
type side struct {
	query feed.Query
	start func(*loop, *stream)
	// decisive tells that a verdict can rest on it, not only an explanation.
	decisive, clusterScoped bool

	// streams are by namespace, or there is one for all under "".
	streams map[string]*sideStream
	// requests are the labels, by namespace, that no stream covers yet.
	requests         map[string][]map[string]string
	refusedAcrossAll bool
}

type sideStream struct {
	*stream
	labelSets []map[string]string
	widenings int
}

func (s *side) streamFor(namespace string) *sideStream {
	return cmp.Or(s.streams[""], s.streams[namespace])
}

func (s *sides) isLive(kind sideKind, namespace string) bool {
	stream := s.kinds[kind].streamFor(namespace)
	return stream != nil && stream.state == live
}

// access is how far some facts can be relied on, and the stream that this is down to.
type access struct {
	state  state
	stream *stream
}

func accessOf(s *stream) access { return access{s.state, s} }

// and gives the access to facts that take both.
func (a access) and(b access) access {
	if a.state == live && b.state != live || a.state == opening && b.state > live {
		return b
	}
	return a
}

func (j *judge) follow(kind sideKind) access { return j.followLabelled(kind, nil) }

// followLabelled asks for a kind's objects with those labels, and has the entry judged again when its own change.
func (j *judge) followLabelled(kind sideKind, set map[string]string) access {
	side, namespace := j.loop.sides.kinds[kind], j.scopeName()
	if side.clusterScoped {
		namespace = ""
		j.subscribe(j.loop.sides.scope(""), workload.Key{Kind: side.query.Kind.Kind})
	} else {
		j.subscribe(j.scope(), j.ref().Key)
	}
	j.followsPods = j.followsPods || side.decisive
	s := side.streamFor(namespace)
	if s != nil && (s.state == refused || s.query.Labels == nil || s.query.Labels.Matches(labels.Set(set))) {
		return accessOf(s.stream)
	}
	side.requests[namespace], j.loop.sides.requested = append(side.requests[namespace], set), true
	return access{state: opening}
}

// openSides opens streams for what entries have asked for.
func (l *loop) openSides() {
	if !l.sides.requested {
		return
	}
	for s := range l.streams {
		if s.state == opening && l.now.Sub(l.start) < gatherFor {
			return
		}
	}
	l.sides.requested = false
	for _, side := range l.sides.kinds {
		namespaces := len(side.streams)
		for namespace := range side.requests {
			namespaces += count(side.streams[namespace] == nil)
		}
		if len(side.requests) > 0 && (side.streams[""] != nil || namespaces > feed.FewNamespaces && !side.refusedAcrossAll) {
			l.mergeSide(side)
		}
		for namespace, sets := range side.requests {
			l.openSide(side, namespace, sets)
		}
		clear(side.requests)
	}
}

// mergeSide turns the streams and requests of many namespaces into one request for all.
func (l *loop) mergeSide(side *side) {
	var sets []map[string]string
	for _, requested := range side.requests {
		sets = append(sets, requested...)
	}
	for namespace, s := range side.streams {
		if namespace != "" {
			sets = append(sets, s.labelSets...)
			l.close(s.stream)
			delete(side.streams, namespace)
		}
	}
	side.requests = map[string][]map[string]string{"": sets}
}

func (l *loop) openSide(side *side, namespace string, sets []map[string]string) {
	s := &sideStream{stream: &stream{query: side.query, side: side}, labelSets: sets}
	if narrower := side.streams[namespace]; narrower != nil {
		l.close(narrower.stream)
		s.labelSets, s.widenings = slices.Concat(narrower.labelSets, sets), narrower.widenings+1
	}
	s.query.Namespace = namespace
	if selector := workload.Covering(s.labelSets); !selector.Empty() && s.widenings <= maxWidenings {
		s.query.Labels = selector
	}
	side.streams[namespace] = s
	side.start(l, s.stream)
}

// sideRefused falls back from all namespaces to each, and otherwise does without.
func (l *loop) sideRefused(s *stream, err error) {
	side := s.side
	if s.query.Namespace == "" && !side.clusterScoped {
		side.refusedAcrossAll = true
		l.close(s)
		delete(side.streams, "")
	}
	first, lasted := s.state != refused, s.lasting
	if s.fail(refused, err, l.now); first || s.lasting != lasted {
		l.touchReaders(s)
	}
	if s.lasting {
		l.noticeRefusedSides()
	}
}
