package evaluate

import (
	"cmp"
	"slices"
	"testing"
)

type name string

func (n name) Name() string { return string(n) }

func TestPeers(t *testing.T) {
	var peers Peers[name]
	results := map[name]*Result{}
	for i, step := range []struct {
		peer     name
		effect   PeerEffect
		affected []name
		// view is what web sees afterwards.
		view PeerView
	}{
		{peer: "web", effect: PeerEffect{Holds: true}},
		{peer: "web", effect: PeerEffect{RarelyHeals: true}, affected: []name{"web"}},
		{peer: "db", effect: PeerEffect{Holds: true}, affected: []name{"web"}, view: PeerView{HeldBy: "db"}},
		{peer: "cache", effect: PeerEffect{Holds: true}, affected: []name{"web"}, view: PeerView{HeldBy: "cache"}},
		{peer: "db", view: PeerView{HeldBy: "cache", Released: second(4)}},
		{peer: "cache", affected: []name{"web"}, view: PeerView{Released: second(5)}},
		{peer: "web", effect: PeerEffect{Assumable: true}, view: PeerView{Released: second(5)}},
		{peer: "db", effect: PeerEffect{Blocks: true}, affected: []name{"web"}, view: PeerView{Released: second(5), Blocked: true}},
	} {
		before, after := cmp.Or(results[step.peer], &Result{}), &Result{Effect: step.effect}
		results[step.peer] = after
		affected := peers.Update(step.peer, before, after, second(float64(i)))
		step.view.directory = &peers.listed.directory
		if view := peers.View("web"); !slices.Equal(affected, step.affected) || view != step.view {
			t.Errorf("step %d affects %v, and web sees %+v; want %v and %+v", i, affected, view, step.affected, step.view)
		}
	}
}
