package simulator

import (
	"iter"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// version numbers the releases.
type version int

const (
	old version = iota + 1
	ours
	later
)

// oldAge is how long before the deploy the old release was installed. It is past a Deployment's progress deadline.
const oldAge = 11 * time.Minute

// actor is the controller of a node.
type actor interface {
	// apply writes the object of a release, as its deployer does. It does nothing if that changes nothing.
	apply(v version, by applier)
	// isHealthy is what the object's status tells a deployer.
	isHealthy() bool
	facts() facts
}

// facts is the truth about a node at one moment.
type facts uint16

const (
	// applied tells that the node has been asked for our release.
	applied facts = 1 << iota
	// ready tells that our release of it works. For a parent, it has made its children ours.
	ready
	// settled tells that its status says so too.
	settled
	// drained tells that it has no pod of another release.
	drained
	// shown tells that a parent's status shows which of its children are ours.
	shown
	// coming tells that it is on its way, with no problem of its own.
	coming
	// broken tells of a problem in our release that rarely heals.
	broken
	// lost tells that our release of it will never be ready, and that the cluster says so.
	lost
	// overtaken tells that it has gone on to a later release.
	overtaken
	// hasLaterChart tells that the chart of a HelmRelease has been built from a later commit.
	hasLaterChart
	// working tells that the pods of its present template are ready, whichever release that is.
	working
	// removed tells that its parent has deleted it, to make it anew.
	removed
	// givenUp tells that Flux has stalled on a HelmRelease, at our commit or a later one.
	givenUp
	// seemsReady tells that a pod of our release says that it is ready, whether or not it works.
	seemsReady
)

func (f facts) has(wanted facts) bool { return f&wanted == wanted }

// when gives the facts if the condition holds, and otherwise none.
func (f facts) when(condition bool) facts {
	if condition {
		return f
	}
	return 0
}

func (f facts) String() string {
	var names []string
	for i, name := range strings.Fields("applied ready settled drained shown coming broken lost overtaken hasLaterChart working removed givenUp seemsReady") {
		if f.has(1 << i) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// history is all that happens in a story. A wait only reads, so it has no part in that.
type history struct {
	// deployed is the time of the deploy, from which the others count.
	deployed time.Time
	writes   []write
	moments  []moment
	// attempts are the failed tries to run the containers of our release.
	attempts []attempt
}

type write struct {
	at     time.Duration
	verb   watch.EventType
	object client.Object
}

// moment holds the facts by node, from its time until that of the next.
type moment struct {
	at    time.Duration
	facts []facts
}

type attempt struct {
	node         *node
	pod          *pod
	began, ended time.Duration
}

// cluster runs the controllers one at a time, on a clock of its own, so that a story always has the same history.
type cluster struct {
	history
	story *story
	now   time.Duration
	// processes are in the order in which they began.
	processes []*process
	running   *process
	// serial makes names and UIDs unique.
	serial int
	repos  map[*node]*repository
}

// process is a controller's loop, as a coroutine.
type process struct {
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	// It goes on at wakeAt, or as soon as the condition holds.
	wakeAt    time.Duration
	condition func() bool
}

const forever = 1000 * time.Hour

// stopped unwinds a process that is ended while it waits.
type stopped struct{}

func act(s *story) *history {
	// The fake clock of testing/synctest starts in 2000.
	c := &cluster{story: s, now: -oldAge, repos: map[*node]*repository{}}
	c.deployed = time.Date(2000, 1, 1, 1, 0, 0, 0, time.UTC).Add(s.subsecond)
	for _, n := range s.nodes {
		n.actor = c.newActor(n)
	}
	c.spawn(c.deploy)
	c.runUntil(s.start + s.timeout + 5*second)
	for _, p := range c.processes {
		p.stop()
	}
	return &c.history
}

func (c *cluster) newActor(n *node) actor {
	switch {
	case n.isWorkload():
		return newWorkload(c, n)
	case n.isOperator():
		return newOperator(c, n)
	case n.kind == job:
		return newJob(c, n)
	case n.kind == webhook:
		return newWebhook(c, n)
	case n.kind == helm:
		return newHelmCommand(c, n)
	case n.kind == helmRelease:
		return newHelmRelease(c, n)
	case n.kind == kustomization:
		return newKustomization(c, n)
	case n.kind == applicationSet:
		return newApplicationSet(c, n)
	default:
		return newApplication(c, n)
	}
}

// deploy does what people do.
func (c *cluster) deploy() {
	s := c.story
	release := func(n *node, v version) {
		if n.isGitOps() {
			c.repository(n).head = v
		}
		n.actor.apply(v, kubectl)
	}
	if n := s.neighbour; n != nil {
		n.children[0].actor, n.actor = c.newActor(n.children[0]), c.newActor(n)
		release(n, old)
	}
	for _, n := range s.roots {
		if !s.isInstall && n.kind != job && n.kind != webhook {
			release(n, old)
		}
	}
	c.sleep(earliestStart - c.now)
	c.sleep(-c.now)
	for _, n := range s.roots {
		release(n, ours)
	}
	if first := s.roots[0]; s.later.after > 0 {
		c.sleep(s.start)
		c.until(func() bool { return first.actor.facts()&(ready|shown) != 0 || first.isWorkload() })
		c.sleep(s.later.after)
		if s.later.undoes {
			release(first, old)
		} else {
			release(first, later)
		}
	}
}

func (c *cluster) runUntil(end time.Duration) {
	for {
		var next *process
		for _, p := range c.processes {
			if p.condition != nil && p.wakeAt > c.now && p.condition() {
				p.wakeAt = c.now
			}
			if next == nil || p.wakeAt < next.wakeAt {
				next = p
			}
		}
		if next == nil || next.wakeAt > end {
			return
		}
		c.now, c.running = next.wakeAt, next
		if _, isAlive := next.resume(); !isAlive {
			c.end(next)
		}
		c.noteFacts()
	}
}

func (c *cluster) noteFacts() {
	if c.now < earliestStart {
		return
	}
	all := make([]facts, len(c.story.nodes))
	for i, n := range c.story.nodes {
		all[i] = n.actor.facts()
	}
	if len(c.moments) == 0 || !slices.Equal(all, c.moments[len(c.moments)-1].facts) {
		c.moments = append(c.moments, moment{c.now, all})
	}
}

func (c *cluster) spawn(run func()) *process {
	p := &process{wakeAt: c.now}
	p.resume, p.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (stopped{}) {
				panic(cause)
			}
		}()
		p.yield = yield
		run()
	})
	c.processes = append(c.processes, p)
	return p
}

// end is for a process that is not running.
func (c *cluster) end(p *process) {
	p.stop()
	c.processes = slices.DeleteFunc(c.processes, func(other *process) bool { return other == p })
}

// within waits for the condition, but no longer than the limit, and tells whether it holds.
func (c *cluster) within(limit time.Duration, condition func() bool) bool {
	p := c.running
	p.wakeAt, p.condition = c.now+max(limit, 0), condition
	if !p.yield(struct{}{}) {
		panic(stopped{})
	}
	return condition != nil && condition()
}

func (c *cluster) until(condition func() bool) { c.within(forever, condition) }
func (c *cluster) sleep(length time.Duration)  { c.within(length, nil) }

// step is the time between two writes of one controller.
func (c *cluster) step() { c.sleep(30 * ms) }

// content gives the release that a node's object has in a release of its root, which may leave it as it was.
func (c *cluster) content(n *node, v version) version {
	switch {
	case n.unchanged:
		return old
	case v == later && c.story.later.fate == "":
		return ours
	default:
		return v
	}
}

// applyChildren writes the objects of a parent's release, but for its Jobs.
func (c *cluster) applyChildren(n *node, v version, by applier) {
	for _, child := range n.children {
		if child.kind != job {
			child.actor.apply(v, by)
			c.sleep(5 * ms)
		}
	}
}

// childrenAreHealthy is what Helm and Flux wait for.
func (n *node) childrenAreHealthy() bool {
	return !slices.ContainsFunc(n.children, func(child *node) bool { return child.kind != job && !child.actor.isHealthy() })
}
