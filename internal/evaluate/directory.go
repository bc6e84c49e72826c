package evaluate

import (
	"maps"
	"slices"

	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/serving"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// listing is a resource's entry in the directory.
type listing struct {
	// snapshot is nil unless other resources may look the object up.
	snapshot *Snapshot
	// unread tells that the resource's first read is under way, and unready that the resource may yet start pods.
	unread, unready bool
	// consults tells that the resource must be evaluated again whenever the directory changes. A workload does not need
	// that to learn of its autoscaler, which wakes it directly.
	consults bool
}

func (e *evaluation) listing() listing {
	l := listing{consults: e.result.listing.consults}
	if e.result.Hidden || e.Spec.Role > parent.Owned {
		return l
	}
	l.unread = !e.isRead() && e.Source.State == Syncing && e.ID.Name != ""
	traits := traitsOf(e.ID.GroupKind)
	mayStartPods := traits.ControlsPods || traits.IsPod || isCustom(e.ID.GroupKind) && !routesTraffic(e.ID.GroupKind)
	l.unready = mayStartPods && e.result.Verdict.Status != status.Current && !e.speaksThroughChildren
	if s := e.snapshot; s != nil && s.links != (linkFacts{}) && !s.deleting {
		l.snapshot = s
	}
	return l
}

// consult gives the directory, and has the resource evaluated again when that changes.
func (e *evaluation) consult() *directory {
	e.result.listing.consults = true
	if e.Peers.directory == nil {
		return &directory{}
	}
	return e.Peers.directory
}

// directory finds objects among the resources of the wait, which spares reading them again.
type directory struct {
	unread, unready int
	// autoscalers are by the workload that they scale.
	autoscalers map[target.ID]*Snapshot
	// services are by namespace and name.
	services map[string]map[string]*serving.Service
	// helmWrites is when Helm last wrote to each release.
	helmWrites map[string]int64
	templates  map[target.ID]*templateFacts
	// consumers are the workloads that read a ConfigMap or a Secret when they start.
	consumers map[target.ID]*Snapshot
	// backends is nil until a Service asks, and again when a template changes.
	backends map[backendKey][]serving.Backend
}

// backendKey has a label in the form "app=web", or none for all of a namespace.
type backendKey struct{ namespace, label string }

func (d *directory) backendsWith(key backendKey) []serving.Backend {
	if d.backends == nil {
		d.backends = map[backendKey][]serving.Backend{}
		for id, template := range d.templates {
			for _, label := range append(template.backend.Labels(), "") {
				key := backendKey{id.Namespace, label}
				d.backends[key] = append(d.backends[key], template.backend)
			}
		}
	}
	return d.backends[key]
}

// replace swaps one version of an object for another, either of which may be nil. It reports whether the change matters
// to the resources that consult the directory.
func (d *directory) replace(before, after *Snapshot) (matters bool) {
	var was, is linkFacts
	var id target.ID
	if before != nil {
		id, was = before.ID, before.links
	}
	if after != nil {
		id, is = after.ID, after.links
	}

	if was.autoscaler != nil && d.autoscalers[was.autoscaler.workload] == before {
		delete(d.autoscalers, was.autoscaler.workload)
	}
	if is.autoscaler != nil {
		d.autoscalers[is.autoscaler.workload] = after
	}
	if is.helm != nil && is.helm.written > d.helmWrites[is.helm.release] {
		d.helmWrites[is.helm.release], matters = is.helm.written, true
	}
	if id.GroupKind == serviceKind {
		d.setService(id, is.routing)
		isSameVersion := before != nil && after != nil && before.ResourceVersion == after.ResourceVersion
		matters = matters || !isSameVersion
	}

	delete(d.consumers, id)
	if after != nil && after.config != nil && after.config.podLabels != nil {
		d.consumers[id] = after
	}
	delete(d.templates, id)
	if is.template != nil {
		d.templates[id] = is.template
	}
	if was.template.backendOrNone() != is.template.backendOrNone() {
		d.backends, matters = nil, true
	}
	return matters
}

func (d *directory) setService(id target.ID, routing *routingFacts) {
	if d.services[id.Namespace] == nil {
		d.services[id.Namespace] = map[string]*serving.Service{}
	}
	delete(d.services[id.Namespace], id.Name)
	if routing != nil {
		d.services[id.Namespace][id.Name] = routing.service
	}
}

func (t *templateFacts) backendOrNone() serving.Backend {
	if t == nil {
		return serving.Backend{}
	}
	return t.backend
}

// peerDirectory keeps a directory up to date. The zero value is ready for use.
type peerDirectory[P Peer] struct {
	directory
	consulting map[P]struct{}
	// scaled are the resources that have replicas.
	scaled map[target.ID]P
}

// update gives the resources that must be evaluated again.
func (p *peerDirectory[P]) update(peer P, before, after listing) []P {
	if p.consulting == nil {
		p.consulting, p.scaled = map[P]struct{}{}, map[target.ID]P{}
		p.autoscalers, p.templates = map[target.ID]*Snapshot{}, map[target.ID]*templateFacts{}
		p.consumers = map[target.ID]*Snapshot{}
		p.services, p.helmWrites = map[string]map[string]*serving.Service{}, map[string]int64{}
	}
	setMember(p.consulting, peer, after.consults)
	matters := recount(&p.unread, before.unread, after.unread)
	if recount(&p.unready, before.unready, after.unready) {
		matters = true
	}

	var affected []P
	if before.snapshot != after.snapshot {
		if p.replace(before.snapshot, after.snapshot) {
			matters = true
		}
		affected = p.updateScaled(peer, before.snapshot, after.snapshot)
	}
	// While any resource is unread, those that consult the directory only wait, so there is no need to wake them.
	if matters && p.unread == 0 {
		affected = slices.AppendSeq(affected, maps.Keys(p.consulting))
	}
	return affected
}

// updateScaled gives the workloads whose autoscaler this is, or was.
func (p *peerDirectory[P]) updateScaled(peer P, before, after *Snapshot) []P {
	if before != nil {
		delete(p.scaled, before.ID)
	}
	if after != nil && after.links.template != nil && after.links.template.replicas != unscaled {
		p.scaled[after.ID] = peer
	}
	var affected []P
	for _, s := range []*Snapshot{before, after} {
		if s == nil || s.links.autoscaler == nil {
			continue
		}
		if workload, found := p.scaled[s.links.autoscaler.workload]; found {
			affected = append(affected, workload)
		}
	}
	return affected
}

// recount moves a count by one resource's change, and reports whether that has brought the count to zero.
func recount(count *int, before, after bool) bool {
	if before {
		*count--
	}
	if after {
		*count++
	}
	return before && *count == 0
}
