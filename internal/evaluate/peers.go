package evaluate

import (
	"container/list"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

// PeerEffect is how a resource bears on the others, and they on it.
type PeerEffect struct {
	// Holds pauses the other resources' grace periods, since they may be failing only because they depend on this one.
	Holds bool
	// Blocks keeps the others from being assumed ready.
	Blocks bool
	// RarelyHeals tells of a problem whose grace period the others can pause, and Assumable of an assumption that
	// they can block.
	RarelyHeals, Assumable bool
}

// PeerView is what one resource sees of the others.
type PeerView struct {
	// HeldBy names a resource that pauses this one's grace period, or is empty. Released is when the last such resource
	// stopped doing so.
	HeldBy   string
	Released time.Time
	Blocked  bool
	// LastReady is when any resource was last seen to turn ready.
	LastReady time.Time
	directory *directory
}

func (e *evaluation) peerEffect() PeerEffect {
	verdict := e.result.Verdict
	if e.result.Hidden {
		return PeerEffect{}
	}
	open := !isDecided(verdict) && !e.result.Overdue
	effect := PeerEffect{RarelyHeals: open && e.rarelyHeals, Assumable: e.assumable != notAssumable}
	// A parent's children have their own effects. If the parent held or blocked on their behalf, it would wait for
	// itself.
	if !open || e.speaksThroughChildren || e.Spec.Role == parent.Explaining || e.Later {
		return effect
	}
	effect.Blocks = e.assumable == notAssumable && e.Spec.Role != parent.Migration
	if verdict.Status == status.Unknown {
		// A resource that cannot be read for the moment keeps the effect that it had.
		effect.Holds = e.Previous.Effect.Holds
		return effect
	}
	onItsWay := verdict.Status == status.InProgress && !e.rarelyHeals && e.assumable != assumableNow
	effect.Holds = onItsWay && e.mayBeDependency() && !e.isLongStuck()
	return effect
}

// mayBeDependency holds for workloads and custom resources, but not for what only routes traffic to them.
func (e *evaluation) mayBeDependency() bool {
	kind := e.ID.GroupKind
	if e.snapshot == nil || e.Spec.Goal.Delete() || e.isOtherRevision {
		return false
	}
	if release := e.snapshot.release; release != nil {
		return !release.Idle
	}
	if !isCustom(kind) {
		traits := traitsOf(kind)
		return traits.ControlsPods || traits.IsPod
	}
	return !routesTraffic(kind)
}

// routingKind matches HTTPRoute and IngressRouteTCP, but not StorageGateway or RouteTable.
var routingKind = regexp.MustCompile(`^Gateway(Class)?$|(Route|Ingress)(TCP|UDP)?$`)

func routesTraffic(kind schema.GroupKind) bool {
	return routingKind.MatchString(kind.Kind) || strings.HasPrefix(kind.Group, "gateway.")
}

// isLongStuck reports whether the resource was unready and unchanged long before the wait. A Job never counts as stuck,
// since it makes progress without showing any.
func (e *evaluation) isLongStuck() bool {
	s := e.snapshot
	if s.created.IsZero() || isJob(e.ID.GroupKind) {
		return false
	}
	changed := workload.Latest(s.written, s.statusWritten)
	if e.object.pods != nil {
		changed = workload.Latest(changed, e.object.pods.assessment.LastChange)
	}
	return e.Start.Sub(changed) > e.Policy.EarlierDeploy
}

// Peer is a resource, as the others know it.
type Peer interface {
	comparable
	Name() string
}

// Peers sums up the effects of all resources, at a constant cost for each change. The zero value is ready for use.
type Peers[P Peer] struct {
	// holders lists the resources that pause grace periods, the latest last. holds has each one's place in that list.
	holders            list.List
	holds              map[P]*list.Element
	inGrace, assumable map[P]struct{}
	blocking           int
	// releases are the last two times at which different resources stopped holding. Two are kept because a resource's
	// own release does not count for itself.
	releases  [2]release[P]
	lastReady time.Time
	listed    peerDirectory[P]
}

type release[P Peer] struct {
	by P
	at time.Time
}

// View gives what a resource sees of the others.
func (p *Peers[P]) View(of P) PeerView {
	view := PeerView{Released: p.releases[0].at, Blocked: p.blocking > 0, LastReady: p.lastReady}
	view.directory = &p.listed.directory
	if p.releases[0].by == of {
		view.Released = p.releases[1].at
	}
	for place := p.holders.Back(); place != nil; place = place.Prev() {
		if holder, _ := place.Value.(P); holder != of {
			view.HeldBy = holder.Name()
			break
		}
	}
	return view
}

// Update takes a resource's new result, and gives the resources that must be evaluated again.
func (p *Peers[P]) Update(peer P, before, after *Result, now time.Time) []P {
	if p.holds == nil {
		p.holds, p.inGrace, p.assumable = map[P]*list.Element{}, map[P]struct{}{}, map[P]struct{}{}
	}
	setMember(p.inGrace, peer, after.Effect.RarelyHeals)
	setMember(p.assumable, peer, after.Effect.Assumable)

	affected := p.listed.update(peer, before.listing, after.listing)
	if before.Effect.Holds != after.Effect.Holds {
		top := p.holders.Back()
		p.setHolds(peer, after.Effect.Holds, now)
		if top != p.holders.Back() {
			affected = slices.AppendSeq(affected, maps.Keys(p.inGrace))
		}
	}

	wasBlocked := p.blocking > 0
	if before.Effect.Blocks {
		p.blocking--
	}
	if after.Effect.Blocks {
		p.blocking++
	}
	turnedReady := hasTurnedReady(before, after)
	if turnedReady {
		p.lastReady = now
	}
	if isBlocked := p.blocking > 0; isBlocked != wasBlocked || turnedReady && !isBlocked {
		affected = slices.AppendSeq(affected, maps.Keys(p.assumable))
	}
	return affected
}

func hasTurnedReady(before, after *Result) bool {
	wasPending := before.Verdict.Status != status.Current && before.Verdict.Status != status.Unknown
	isProven := after.Verdict.Status == status.Current && after.Verdict.Basis != status.BasisAssumed
	return wasPending && isProven && !after.Hidden
}

func (p *Peers[P]) setHolds(peer P, holds bool, now time.Time) {
	if holds {
		p.holds[peer] = p.holders.PushBack(peer)
		return
	}
	p.holders.Remove(p.holds[peer])
	delete(p.holds, peer)
	if p.releases[0].by != peer {
		p.releases[1] = p.releases[0]
	}
	p.releases[0] = release[P]{peer, now}
}

func setMember[P comparable](set map[P]struct{}, peer P, isMember bool) {
	if isMember {
		set[peer] = struct{}{}
	} else {
		delete(set, peer)
	}
}
