package simulator

import "slices"

// applicationSetActor is an ApplicationSet with a git generator. Its status says only which Applications it has written.
type applicationSetActor struct {
	custom
	node *node
	// wanted is the branch's head, and generated the last commit whose Applications it has listed.
	wanted, generated version
}

func newApplicationSet(c *cluster, n *node) *applicationSetActor {
	s := &applicationSetActor{custom: c.newCustom(n, "argocd"), node: n}
	s.Namespace = argoNamespace
	c.spawn(func() {
		for {
			c.until(func() bool { return s.wanted != s.generated })
			c.sleep(n.delay + 100*ms)
			s.generate(s.wanted)
		}
	})
	return s
}

func (s *applicationSetActor) apply(v version, by applier) {
	if s.wanted = v; !s.exists() {
		git := fields{"repoURL": s.c.repository(s.node).url(), "revision": "main", "directories": []any{fields{"path": "envs/*"}}}
		s.writeSpec(fields{"generators": []any{fields{"git": git}}}, by)
	}
}

func (s *applicationSetActor) generate(v version) {
	var resources []any
	for _, child := range s.node.children {
		if v >= ours || !child.isAdded {
			child.actor.apply(v, applier{manager: s.manager, owner: &s.object})
			resources = append(resources, resourceStatus(application, argoNamespace, child.name, nil))
		}
	}
	s.c.step()
	s.setCondition("ErrorOccurred", "False", "ApplicationSetUpToDate", "All applications have been generated successfully", 0)
	s.setCondition("ParametersGenerated", "True", "ParametersGenerated", "Successfully generated parameters for all Applications", 0)
	s.setCondition("ResourcesUpToDate", "True", "ApplicationSetUpToDate", "All applications have been generated successfully", 0)
	s.generated = v
	s.writeStatus(fields{"resources": resources, "health": fields{"status": "Healthy"}})
}

func (s *applicationSetActor) facts() facts {
	isReported := slices.ContainsFunc(s.node.children, func(child *node) bool { return child.actor.facts().has(shown) })
	return (applied | ready).when(s.wanted >= ours) | drained | shown.when(isReported) | settled.when(s.generated >= ours)
}
