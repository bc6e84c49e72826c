package simulator

import "time"

// remakeAfter is how long an operator that remakes its workloads lets one be unready.
const remakeAfter = 6 * second

// operator is a custom resource and its controller. The habits are those of prometheus-operator, which calls itself
// available throughout an update, and of the operators whose states the rules are tested on.
type operator struct {
	custom
	node *node
	// wanted is in its spec, and acted is what it has passed on to its children.
	wanted, acted version
	// observed is the generation that its status is about.
	observed      int64
	isProvisioned bool
	shard         object
}

func newOperator(c *cluster, n *node) *operator {
	o := &operator{custom: c.newCustom(n, "operator"), node: n, shard: c.newObject(shard, n.namespace, n.name)}
	c.spawn(o.control)
	if !n.hasNoStatus {
		c.spawn(o.report)
	}
	return o
}

func operatorSpec(v version) fields { return fields{"version": int64(v)} }

// releaseLabel is for --match, since nothing in a custom resource's spec identifies a release.
func releaseLabel(v version) map[string]string { return map[string]string{"release": commit(v)} }

func (o *operator) apply(v version, by applier) {
	if v = o.c.content(o.node, v); v != o.wanted {
		o.wanted = v
		by.labels = merged(by.labels, releaseLabel(v))
		o.writeSpec(operatorSpec(v), by)
	}
}

func (o *operator) control() {
	c, n := o.c, o.node
	for {
		c.until(func() bool { return o.wanted != o.acted })
		c.sleep(n.delay + 100*ms)
		v, generation := o.wanted, o.Generation
		if n.statusFirst && v != old {
			o.observed = generation
			c.sleep(800 * ms)
		}
		by := applier{manager: o.manager, owner: &o.object}
		if n.hasShard {
			o.shard.changeSpec(by)
			o.shard.writeCustom(fields{"spec": operatorSpec(v)})
			by.owner = &o.shard
		}
		for _, child := range n.children {
			if child.role == migration && v == ours && o.acted < ours || child.role == backup && v == old {
				child.actor.apply(v, by)
			}
		}
		c.applyChildren(n, v, by)
		o.acted, o.observed, o.isProvisioned = v, generation, n.kind != gateway || v != ours

		if !o.isProvisioned && o.isUndisturbedFor(n.takes) {
			o.isProvisioned = true
		}
		if v == ours && n.remakesAfter > 0 && o.isUndisturbedFor(remakeAfter) {
			if first, _ := n.children[0].actor.(*workload); !first.isHealthy() {
				first.delete()
				c.sleep(n.remakesAfter)
				first.apply(v, by)
			}
		}
	}
}

func (o *operator) isUndisturbedFor(length time.Duration) bool {
	return !o.c.within(length, func() bool { return o.wanted != o.acted })
}

func (o *operator) findsItselfReady() bool {
	for _, child := range o.node.children {
		if !o.node.hasty && child.role == migration && o.acted >= ours && !child.actor.isHealthy() {
			return false
		}
	}
	return o.isProvisioned && (o.node.hasty || o.node.childrenAreHealthy())
}

// report writes the status whenever it would differ. The server drops a write that changes nothing.
func (o *operator) report() {
	type word struct {
		generation int64
		isReady    bool
	}
	now := func() word {
		if o.node.noGeneration {
			return word{min(o.observed, 1), o.findsItselfReady()}
		}
		return word{o.observed, o.findsItselfReady()}
	}
	for said := (word{}); ; {
		o.c.until(func() bool { return o.observed > 0 && now() != said })
		o.c.step()
		if now() == said {
			continue
		}
		said = now()
		generation, status := int64(0), fields{}
		if !o.node.noGeneration {
			generation, status = said.generation, fields{"observedGeneration": said.generation}
		}
		if said.isReady {
			o.setCondition("Ready", "True", "Available", "", generation)
		} else {
			o.setCondition("Ready", "False", "Progressing", "rolling out", generation)
		}
		o.writeStatus(status)
	}
}

func (o *operator) facts() facts {
	if o.node.hasNoStatus {
		return (applied | ready | settled).when(o.wanted == ours) | drained
	}
	isReady := o.wanted == ours && o.observed == o.Generation && o.isProvisioned
	return applied.when(o.wanted == ours) | drained | shown.when(o.acted == ours) | ready.when(isReady) |
		settled.when(isReady && o.acted == ours && o.isHealthy() && o.findsItselfReady()) | coming.when(o.wanted == ours && o.kind == gateway && !isReady) |
		overtaken.when(o.wanted == later)
}
