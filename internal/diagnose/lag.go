package diagnose

import (
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
)

// Lag names the nodes on which a DaemonSet is not ready.
type Lag struct {
	// Nodes lists the nodes that have no new, ready pod. Lost lists those among them that are not Ready themselves.
	Nodes, Lost string
	// OnlyLost tells that every node that is Ready has its pod.
	OnlyLost bool
}

// nodeCoverage counts a DaemonSet's pods on each node.
type nodeCoverage struct {
	byNode  map[string]nodePods
	lagging nodeNames
}

// nodePods counts the pods on one node. A pod is done if it is ready and does not have to be replaced.
type nodePods struct{ total, done int }

func (n nodePods) lags() bool { return n.total > 0 && n.done == 0 }

func (c *nodeCoverage) count(member workload.Member, change int) {
	if c.byNode == nil {
		c.byNode = map[string]nodePods{}
	}
	pods := c.byNode[member.Node]
	pods.total += change
	countIf(&pods.done, change, member.Ready && member.Role != workload.Old)
	if pods.total == 0 {
		delete(c.byNode, member.Node)
	} else {
		c.byNode[member.Node] = pods
	}
	if member.Node != "" {
		c.lagging.set(nodeName(member.Node), pods.lags())
	}
}

// Lag compares a DaemonSet's pods with the nodes that are not Ready. The store is nil if the nodes are not known.
func (p *OwnedPods) Lag(nodes *workload.Store) Lag {
	var lost []string
	if nodes != nil {
		for node := range nodes.NotReadyNodes() {
			if p.coverage.byNode[node].lags() {
				lost = append(lost, node)
			}
		}
	}
	w, withPods := p.workload, len(p.coverage.byNode)
	lagsOnlyOnLost := len(lost) > 0 && len(lost) == p.coverage.lagging.len()
	someNodeIsDone := len(lost) < withPods
	everyNodeHasPod := withPods >= int(w.Wanted) && w.Scheduled >= w.Wanted
	restAreAvailable := int(w.Available)+len(lost) >= int(w.Wanted)
	return Lag{
		Nodes: p.coverage.lagging.list(), Lost: text.List(lost),
		OnlyLost: lagsOnlyOnLost && someNodeIsDone && everyNodeHasPod && restAreAvailable,
	}
}
