package diagnose

import "slices"

// Lag is where a DaemonSet is not ready.
type Lag struct {
	// Nodes lists those with no new, ready pod, and Lost those of them that are not Ready.
	Nodes, Lost string
	// OnlyLost tells that every node that is Ready has its pod.
	OnlyLost bool
}

// LagOf compares a DaemonSet's pods with the nodes that are not Ready.
func LagOf(w *Workload, family Family, notReady func(node string) bool) Lag {
	done := map[string]bool{}
	for _, pod := range family.Old {
		done[pod.Node] = done[pod.Node] || w.keepsOld && pod.Ready && !pod.Terminating
	}
	for _, pod := range family.New {
		done[pod.Node] = done[pod.Node] || pod.Ready
	}
	var lagging, lost []string
	for node, ok := range done {
		if !ok && node != "" {
			lagging = append(lagging, node)
		}
	}
	lost = slices.DeleteFunc(slices.Clone(lagging), func(node string) bool { return !notReady(node) })
	return Lag{
		Nodes: list(lagging), Lost: list(lost),
		OnlyLost: len(lost) > 0 && len(lost) == len(lagging) && len(lost) < len(done) && len(done) >= int(w.Wanted) &&
			w.scheduled >= w.Wanted && int(w.available)+len(lost) >= int(w.Wanted),
	}
}
