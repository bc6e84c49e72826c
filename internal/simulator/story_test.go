package simulator

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/apitest"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status/rules"
	"github.com/kwait/kwait/pkg/target"
)

const (
	ms     = time.Millisecond
	second = time.Second
	// earliestStart is that of a wait that begins before the deploy.
	earliestStart = -3 * second
)

// story is a deploy, and a wait for it. Its times count from the moment of the deploy.
type story struct {
	choices *choices
	// roots are what is deployed and waited for. nodes has every node, each before its children.
	roots, nodes []*node
	// neighbour is a broken resource that has nothing to do with the deploy.
	neighbour *node
	// isInstall tells that there is no old release.
	isInstall bool
	// subsecond is where the deploy falls within the server's whole seconds.
	subsecond time.Duration
	later     laterRelease

	start, timeout, latency time.Duration
	options                 resolver.Options
	faults                  []fault
	// orLater tells that the wanted commit is never fetched. Ours is then a descendant with the same content.
	orLater bool
	// knowsEdge tells that the wait is given the second cluster, and faultsOnEdge that the faults are that one's.
	knowsEdge, faultsOnEdge bool
	// denied is a kind that the wait has no right to.
	denied string
	twin   twin
}

// laterRelease is someone else's, of the first root. There is none if after is zero.
type laterRelease struct {
	// after counts from when ours has been applied and the wait has begun.
	after time.Duration
	// fate is that of the workloads that it replaces. It is empty if it replaces none.
	fate fate
	// undoes tells that it is the old release again.
	undoes bool
}

// twin is a second wait, which must end as the first does.
type twin string

const (
	namingChildren twin = "naming the children"
	withoutFaults  twin = "without the faults"
)

// node is an object that is deployed.
type node struct {
	kind            string
	namespace, name string
	parent          *node
	children        []*node
	actor           actor
	// index is its place in story.nodes.
	index int
	// isExtra tells that it only makes a story wide.
	isExtra bool

	// These are for workloads, Jobs and webhooks. takes is how long a good pod needs to get ready, or to finish.
	fate     fate
	takes    time.Duration
	replicas int32
	noProbe  bool
	// failsLivenessOnce tells that its liveness probe fails as a new pod starts, as that of many healthy ones does.
	failsLivenessOnce bool
	// livenessThreshold is how often its liveness probe may fail before a kill. It is zero if there is no such probe.
	livenessThreshold int32
	// wasBroken tells that the old release crashes.
	wasBroken, unchanged, skipped bool
	// needs is what it crashes without. If that is nil, it is something outside the cluster that comes at healsAt.
	needs   *node
	healsAt time.Duration
	role    role

	// delay is how long a parent takes to act.
	delay time.Duration
	// byName tells that a root is waited for without its manifest. revision is the one asked of a Helm release.
	byName, bySelector bool
	revision           string

	operatorHabits
	deployerHabits
}

type operatorHabits struct {
	// hasty says that it is ready whatever its workloads do.
	hasty, noGeneration bool
	// hasNoStatus is for a resource that is only configuration.
	hasNoStatus bool
	// statusFirst reports the new generation before it changes a workload.
	statusFirst bool
	// hasShard puts another custom resource between it and its workloads.
	hasShard bool
	// remakesAfter is the gap between deleting an unready workload and making it anew.
	remakesAfter time.Duration
}

type deployerHabits struct {
	// patience is how long it waits for its children. At zero it does not.
	patience           time.Duration
	rollsBack, retries bool
	link               link
	// cannotBuild tells that our commit does not render, and couldNotBuild that the one before did not.
	cannotBuild, couldNotBuild bool
	// refreshes is how often an Application's status is written with no news.
	refreshes   time.Duration
	hasLeftover bool
	// isRemote tells that an Application deploys to the second cluster.
	isRemote bool
	// isAdded tells that an ApplicationSet generates it only from our commit on.
	isAdded bool
}

// link is how a Flux or Argo CD object comes by a new release.
type link string

const (
	bySpec   link = "spec"
	byCommit link = "commit"
	byValues link = "valuesFrom"
)

// fate is what becomes of the pods of the new release.
type fate string

const (
	healthy      fate = "healthy"
	crashes      fate = "crashes"
	crashesOnce  fate = "crashes once"
	crashesUntil fate = "crashes until"
	killed       fate = "killed by its liveness probe"
	neverReady   fate = "never ready"
	noImage      fate = "image not found"
	invalidImage fate = "invalid image name"
)

// role is what a Job is to its parent.
type role string

const (
	preHook   role = "pre hook"
	syncHook  role = "sync hook"
	postHook  role = "post hook"
	migration role = "migration"
	backup    role = "backup"
)

type fault struct {
	what      trouble
	kind      string
	at, lasts time.Duration
}

// atFirstRead is the time of a fault that begins with the first request for its kind, when kwait knows the least.
const atFirstRead = forever

type trouble string

const (
	cut         trouble = "cut watches"
	expired     trouble = "410"
	silent      trouble = "silent watches"
	lagging     trouble = "lagging watches"
	forbidden   trouble = "403"
	notFound    trouble = "404"
	throttled   trouble = "429"
	serverError trouble = "500"
	restart     trouble = "restart"
)

const (
	deployment     = "Deployment"
	statefulSet    = "StatefulSet"
	daemonSet      = "DaemonSet"
	job            = "Job"
	webhook        = "ValidatingWebhookConfiguration"
	database       = "Database"
	gateway        = "StorageGateway"
	shard          = "Shard"
	cache          = "Cache"
	helm           = "Release"
	kustomization  = "Kustomization"
	helmRelease    = "HelmRelease"
	application    = "Application"
	applicationSet = "ApplicationSet"
)

var (
	workloadKinds = []string{deployment, deployment, deployment, statefulSet, daemonSet}
	rootKinds     = []string{
		deployment, deployment, statefulSet, daemonSet, job, webhook, database, database, database, database, gateway,
		helm, helm, helm, kustomization, kustomization, kustomization, helmRelease, application, application, application, applicationSet,
	}
	childKinds = map[string][]string{
		applicationSet: {application},
		database:       workloadKinds,
		helm:           slices.Concat(workloadKinds, []string{database, gateway}),
		helmRelease:    slices.Concat(workloadKinds, []string{database}),
		kustomization:  slices.Concat(workloadKinds, []string{database, gateway, kustomization, kustomization, helmRelease, helmRelease}),
		application:    slices.Concat(workloadKinds, []string{database, gateway, application, application, application}),
	}
)

// catalogue is shared, since reading it takes longer than a story does.
var catalogue = rules.Catalogue()

func newStory(seed uint64, plain map[choiceKey]bool) *story {
	c := &choices{seed: seed, plain: plain}
	s := &story{choices: c, isInstall: c.chance("deploy", "first install", 15)}
	s.subsecond = pick(c, "deploy", "subsecond", 0, 300*ms, 600*ms, 950*ms)
	s.addRoot("a", "shop")
	if c.chance("b", "exists", 25) {
		s.addRoot("b", pick(c, "b", "namespace", "shop", "shop", "store"))
	}
	s.chooseDependencies()
	if c.chance("deploy", "broken neighbour", 10) {
		s.neighbour = &node{kind: cache, namespace: "shop", name: "n"}
		s.neighbour.children = []*node{{kind: deployment, namespace: "shop", name: "n1", parent: s.neighbour, replicas: 1, wasBroken: true}}
	}
	s.chooseWait()
	s.chooseFaults()
	switch {
	case s.options.Once:
	case len(s.faults) > 0 && c.chance("wait", "again without the faults", 25):
		s.twin = withoutFaults
	case slices.ContainsFunc(s.nodes, s.isElsewhere):
	case len(s.nodes) > len(s.roots) && s.denied == "" && s.later.after == 0 && c.chance("wait", "again naming the children", 15):
		s.twin = namingChildren
	}
	return s
}

func (s *story) addRoot(name, namespace string) {
	s.roots = append(s.roots, s.add(nil, pick(s.choices, name, "kind", rootKinds...), name, namespace))
}

func (s *story) add(parent *node, kind, name, namespace string) *node {
	n := &node{kind: kind, name: name, namespace: namespace, parent: parent, index: len(s.nodes), fate: healthy, replicas: 1}
	s.nodes = append(s.nodes, n)
	if parent != nil {
		parent.children = append(parent.children, n)
	}
	c := s.choices
	switch kind {
	case deployment, statefulSet, daemonSet:
		s.chooseWorkload(n)
	case job:
		n.takes = pick(c, name, "takes", second, 5*second, 50*second, 50*second)
		n.fate = pick(c, name, "fate", healthy, healthy, healthy, healthy, healthy, healthy, crashes)
	case webhook:
		n.takes, n.fate = pick(c, name, "takes", second, 20*second), pick(c, name, "fate", healthy, healthy, neverReady)
	case gateway:
		n.delay, n.takes = 100*ms, pick(c, name, "takes", second, 50*second, 50*second)
		n.hasNoStatus = parent == nil && c.chance(name, "no status", 30)
	case database:
		s.chooseOperator(n)
	default:
		s.chooseDeployer(n)
	}
	return n
}

func (s *story) chooseWorkload(n *node) {
	c := s.choices
	n.replicas, n.noProbe = pick[int32](c, n.name, "replicas", 1, 1, 2), c.chance(n.name, "no probe", 20)
	if n.unchanged = !s.isInstall && c.chance(n.name, "unchanged", 10); n.unchanged {
		return
	}
	n.wasBroken = !s.isInstall && c.chance(n.name, "old release crashes", 12)
	n.skipped = n.parent != nil && c.chance(n.name, "skipped", 4)
	n.takes = pick(c, n.name, "takes", 500*ms, 500*ms, 3*second, 10*second, 45*second)
	if c.chance(n.name, "has trouble", 35) {
		n.fate = pick(c, n.name, "fate", crashes, crashes, crashes, crashes, crashesUntil, crashesUntil, crashesOnce, crashesOnce, noImage, invalidImage, neverReady)
	}
	n.failsLivenessOnce = n.fate == healthy && c.chance(n.name, "fails liveness once", 15)
	if n.failsLivenessOnce {
		n.livenessThreshold = 3
	} else if n.fate == healthy && c.chance(n.name, "killed", 3) {
		// The pod turns ready after the probe's first failure, and before the kill.
		n.fate, n.livenessThreshold = killed, pick[int32](c, n.name, "liveness threshold", 8, 20, 30)
		n.takes = pick(c, n.name, "ready after", 5*second, 13*second)
	}
	if n.fate == crashesUntil {
		n.healsAt = pick(c, n.name, "heals at", 10*second, 25*second, 70*second)
	}
}

func (s *story) chooseOperator(n *node) {
	c := s.choices
	n.hasty, n.noGeneration, n.hasShard = c.chance(n.name, "hasty", 50), c.chance(n.name, "no generation", 25), c.chance(n.name, "shard", 40)
	// kwait gives an operator that writes its status first 2 s, as the manual says.
	if n.statusFirst = !s.isInstall && !n.noGeneration && c.chance(n.name, "status first", 25); !n.statusFirst {
		n.delay = pick(c, n.name, "delay", 0, 0, 700*ms, 4*second, 40*second)
	}
	n.remakesAfter = pick(c, n.name, "remakes after", 0, 0, 0, 0, 0, 0, 0, 500*ms, 8*second, 8*second, 45*second)
	s.addChildren(n)
	if c.chance(n.name+"m", "exists", 30) {
		s.add(n, job, n.name+"m", n.namespace).role = migration
	}
	if !s.isInstall && c.chance(n.name+"k", "exists", 15) {
		backupJob := s.add(n, job, n.name+"k", n.namespace)
		backupJob.role, backupJob.takes = backup, pick(c, backupJob.name, "backup takes", second, time.Hour)
	}
}

func (s *story) chooseDeployer(n *node) {
	c := s.choices
	n.delay = pick(c, n.name, "delay", 0, 0, 700*ms, 4*second, 12*second)
	n.link = byCommit
	if n.parent != nil && n.parent.kind == applicationSet {
		n.isAdded = len(n.parent.children) > 1 && c.chance(n.name, "added by the commit", 60)
	} else if n.parent != nil {
		n.link = pick(c, n.name, "follows", bySpec, byCommit, byCommit)
	}
	switch n.kind {
	case helm, helmRelease:
		n.patience = pick(c, n.name, "waits", 0, 0, 20*second, 100*second)
		n.rollsBack = n.patience > 0 && !s.isInstall && c.chance(n.name, "rolls back", 50)
		n.retries = n.kind == helmRelease && n.rollsBack && c.chance(n.name, "retries", 40)
		if n.kind == helmRelease && n.parent != nil && c.chance(n.name, "valuesFrom", 30) {
			n.link, n.delay = byValues, pick(c, n.name, "interval", 4*second, 20*second, 50*second)
		}
	case kustomization:
		n.patience = pick(c, n.name, "waits", 0, 40*second)
		n.cannotBuild = c.chance(n.name, "does not build", 4)
	case application:
		n.isRemote = c.chance(n.name, "remote", 15)
		n.refreshes = pick(c, n.name, "refreshes", 0, 0, 7*second)
		n.cannotBuild, n.retries = c.chance(n.name, "does not build", 5), c.chance(n.name, "retries", 60)
		n.couldNotBuild = !s.isInstall && c.chance(n.name, "did not build", 5)
		n.hasLeftover = !s.isInstall && c.chance(n.name, "leftover", 8)
	}
	s.addChildren(n)
	// Argo CD runs no hook for a commit that changes nothing.
	if n.kind == application && !slices.ContainsFunc(n.children, (*node).changesManifest) {
		return
	}
	for i, roles := range map[string][][]role{
		helm: {{preHook, postHook, postHook}, {postHook}}, application: {{preHook, syncHook, postHook}},
	}[n.kind] {
		if name := n.name + "h" + strconv.Itoa(i+1); c.chance(name, "exists", 55) {
			hook := s.add(n, job, name, n.childNamespace())
			hook.role = pick(c, name, "role", roles...)
			if n.retries && hook.fate == crashes {
				hook.fate = pick(c, name, "then", crashes, crashesOnce)
			}
		}
	}
}

func (s *story) addChildren(n *node) {
	c, kinds := s.choices, childKinds[n.kind]
	if n.depth() >= 2 {
		kinds = workloadKinds
	} else if n.isRemote {
		kinds = childKinds[helm]
	}
	for i, percent := range []uint64{100, 40, 10} {
		if name := n.name + strconv.Itoa(i+1); i == 0 || c.chance(name, "exists", percent) {
			s.add(n, pick(c, name, "kind", kinds...), name, n.childNamespace())
		}
	}
	// A few stories are wide, so that a request for each object shows. Their extra children turn ready one by one.
	if n.parent == nil && n.kind != applicationSet && decide(c, choiceKey{n.name, "wide"}, false, func(random uint64) bool { return random%200 == 0 }) {
		noProbe := c.chance(n.name, "wide with no probes", 30)
		for i := range 30 {
			name, parent := fmt.Sprint(n.name, "w", i), n
			if n.kind == kustomization {
				parent = s.addPlain(n, &node{kind: kustomization, name: name + "k", delay: time.Duration(i) * 150 * ms})
				parent.link = bySpec
			}
			s.addPlain(parent, &node{kind: deployment, name: name, noProbe: noProbe, takes: time.Duration(i) * 150 * ms})
		}
	}
}

func (s *story) addPlain(parent, n *node) *node {
	n.parent, n.namespace, n.index, n.fate, n.replicas = parent, parent.childNamespace(), len(s.nodes), healthy, 1
	n.isExtra = true
	s.nodes, parent.children = append(s.nodes, n), append(parent.children, n)
	return n
}

// chooseDependencies makes some workloads crash until another node is ready, most often a Job or an operator's resource.
func (s *story) chooseDependencies() {
	for _, n := range s.nodes {
		for _, other := range s.nodes {
			percent := uint64(30)
			if other.isWorkload() {
				percent = 8
			}
			mayBeNeeded := other != n && (other.isWorkload() || other.kind == gateway || other.kind == job && other.role != backup)
			mayNeed := n.isWorkload() && n.fate == healthy && !n.unchanged && !n.isExtra
			if mayNeed && mayBeNeeded && !other.isExtra && s.choices.chance(n.name, other.String(), percent) {
				n.fate, n.needs = crashesUntil, other
			}
		}
	}
}

func (s *story) chooseWait() {
	c, o := s.choices, &s.options
	o.Rules = catalogue
	s.start = pick(c, "wait", "start", 50*ms, 50*ms, 50*ms, earliestStart, earliestStart, 900*ms, 2500*ms, 9*second, 60*second)
	s.timeout = pick(c, "wait", "timeout", 95*second, 95*second, 95*second, 150*second, 45*second)
	s.latency = pick(c, "wait", "latency", 0, 10*ms, 120*ms)
	o.Drain, o.Strict = c.chance("wait", "--drain", 15), c.chance("wait", "--strict", 30)
	if o.Once = s.start > 0 && c.chance("wait", "--timeout=0", 8); !o.Once {
		o.StableFor = pick(c, "wait", "--stable-for", 0, 0, 0, 0, 0, 12*second)
		if c.chance("wait", "--poll", 6) {
			o.PollInterval = 3 * second
		}
	}

	if s.orLater = slices.ContainsFunc(s.roots, (*node).isGitOps) && c.chance("wait", "--or-later", 10); s.orLater {
		o.IsAncestor = isAncestor
	}

	if slices.ContainsFunc(s.nodes, func(n *node) bool { return n.isRemote }) {
		s.knowsEdge = !c.chance("wait", "not given the second cluster", 20)
		s.faultsOnEdge = s.knowsEdge && c.chance("wait", "faults in the second cluster", 60)
	}

	first := s.roots[0]
	mayBeOvertaken := first.isWorkload() && !first.unchanged || first.kind == helm || first.isGitOps() && first.kind != applicationSet && !s.orLater
	if mayBeOvertaken && !first.rollsBack && c.chance("deploy", "later release", 15) {
		s.later = laterRelease{after: pick(c, "deploy", "later by", 2*second, 8*second, 25*second), fate: healthy}
		s.later.undoes = first.isWorkload() && !s.isInstall && c.chance("deploy", "undoes", 60)
		if first.isGitOps() {
			s.later.fate = pick(c, "deploy", "later workloads", "", "", healthy, crashes)
		}
	}
	for _, n := range s.roots {
		// Only a manifest or a revision tells our release from the one before and the one after.
		isNewest := (s.start > n.delay+100*ms || s.isInstall && n.kind != helm) && !n.rollsBack && (n != first || s.later.after == 0 || s.later.undoes)
		if n.kind != helm {
			n.byName = (isNewest || n.isOperator() && s.start > 0) && c.chance(n.name, "by name", 40)
			n.bySelector = n.byName && n.isWorkload() && c.chance(n.name, "by selector", 50)
			continue
		}
		revisions := []string{"2"}
		if s.isInstall {
			revisions[0] = "1"
		}
		if isNewest {
			revisions = append(revisions, "")
		} else if s.start < 0 {
			revisions = append(revisions, target.NextRevision)
		}
		n.revision = pick(c, n.name, "--revision", revisions...)
	}
}

func (s *story) chooseFaults() {
	c := s.choices
	// beneath are the kinds that a pass rests on, though they are not those of the targets.
	var kinds, beneath []string
	for _, n := range s.nodes {
		switch {
		case n.kind == helm:
			kinds = append(kinds, "Secret")
		case slices.ContainsFunc(s.roots, func(root *node) bool { return root.kind == n.kind }):
			kinds = append(kinds, n.kind)
		default:
			beneath = append(beneath, n.kind)
		}
		if n.hasShard {
			beneath = append(beneath, shard, shard, shard)
		} else if n.kind == webhook {
			beneath = append(beneath, "EndpointSlice")
		}
	}
	if c.chance("wait", "lacks a right", 10) {
		s.denied = pick(c, "wait", "denied", slices.Concat([]string{"Pod", "Event", "ReplicaSet", apitest.LogKind, cache}, beneath)...)
	}

	if len(beneath) > 0 && c.chance("fault 0", "exists", 35) {
		what := pick(c, "fault 0", "what", forbidden, notFound, throttled, serverError)
		s.addFault("fault 0", fault{what: what, kind: pick(c, "fault 0", "kind", beneath...), at: atFirstRead})
	}
	kinds = slices.Concat([]string{apitest.AllKinds, apitest.AllKinds, "Pod", "ReplicaSet"}, kinds, beneath)
	for i, percent := range []uint64{45, 10} {
		if subject := fmt.Sprint("fault ", i+1); c.chance(subject, "exists", percent) {
			f := fault{what: pick(c, subject, "what", cut, expired, silent, silent, silent, lagging, lagging, forbidden, notFound, throttled, serverError, restart)}
			f.at = s.start + pick(c, subject, "after", 0, 0, 100*ms, 600*ms, 1500*ms, 3*second, 5*second, 11*second, 32*second)
			if f.kind = apitest.AllKinds; f.what != restart {
				f.kind = pick(c, subject, "kind", kinds...)
			}
			s.addFault(subject, f)
		}
	}
}

func (s *story) addFault(subject string, f fault) {
	switch f.what {
	case forbidden, notFound:
		f.lasts = pick(s.choices, subject, "lasts", 300*ms, 900*ms)
	case lagging, throttled, serverError, restart:
		f.lasts = pick(s.choices, subject, "lasts", 900*ms, 4*second, 9*second)
	}
	// Two refusals in a row would be one that lasts.
	if !f.refuses() || !slices.ContainsFunc(s.faults, fault.refuses) {
		s.faults = append(s.faults, f)
	}
}

// isElsewhere tells that the node is in a cluster that the wait is not given.
func (s *story) isElsewhere(n *node) bool { return n.namespace == edge && !s.knowsEdge }

func (f fault) refuses() bool { return f.what == forbidden || f.what == notFound || f.what == restart }

func (n *node) isWorkload() bool { return slices.Contains(workloadKinds, n.kind) }
func (n *node) isOperator() bool { return n.kind == database || n.kind == gateway || n.kind == cache }
func (n *node) isGitOps() bool {
	return n.kind == kustomization || n.kind == helmRelease || n.kind == application || n.kind == applicationSet
}

func (n *node) changesManifest() bool { return !n.unchanged && (!n.isGitOps() || n.link == bySpec) }

// edge names the second cluster, and the one namespace that is there.
const edge = "edge"

func (n *node) childNamespace() string {
	if n.isRemote {
		return edge
	}
	return n.namespace
}

func (n *node) depth() int {
	if n.parent == nil {
		return 0
	}
	return n.parent.depth() + 1
}

func (n *node) root() *node {
	if n.parent == nil {
		return n
	}
	return n.parent.root()
}

// anyAbove tells whether the test holds for an ancestor.
func (n *node) anyAbove(test func(*node) bool) bool {
	return n.parent != nil && (test(n.parent) || n.parent.anyAbove(test))
}

// anyWithin tells whether the test holds for the node or a descendant.
func (n *node) anyWithin(test func(*node) bool) bool {
	return test(n) || slices.ContainsFunc(n.children, func(child *node) bool { return child.anyWithin(test) })
}

func (n *node) String() string { return strings.ToLower(n.kind) + "/" + n.name }

func (s *story) String() string {
	var text strings.Builder
	line := func(indent int, subject, told string) {
		fmt.Fprintf(&text, "%s%s\n", strings.Repeat("  ", indent), strings.TrimSuffix(subject+": "+told, ": "))
	}
	for _, n := range s.nodes {
		subject := strings.TrimSpace(n.String() + " " + string(n.role))
		if n.fate != healthy {
			subject += " " + string(n.fate)
		}
		line(n.depth(), subject, s.choices.about(n.name, "kind", "exists", "role", "has trouble", "fate"))
	}
	line(0, "deploy", s.choices.about("deploy"))
	line(0, "wait", s.choices.about("wait", "lacks a right", "denied"))
	if s.denied != "" {
		line(0, "no right to", s.denied)
	}
	for _, f := range s.faults {
		at := f.at.String()
		if f.at == atFirstRead {
			at = "its first read"
		}
		line(0, "fault", fmt.Sprintf("%s on %s at %s for %s", f.what, f.kind, at, f.lasts))
	}
	return text.String()
}
