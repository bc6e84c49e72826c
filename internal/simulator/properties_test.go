package simulator

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/apitest"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/warning"
)

// These are the durations that the manual states.
const (
	grace = 30 * second
	// oneLook is how far apart the reads of one success may be.
	oneLook = 2 * second
	// minReady is how long a container with no probe must stay up, and operatorDelay how long an operator is given.
	minReady      = 5 * second
	operatorDelay = 2 * second
	// lastingRefusal is how long a 403 must last to count as a lack of rights.
	lastingRefusal = 1500 * ms
	// slack is for the steps that the truth does not tell apart, and for the server's whole seconds.
	slack = 1500 * ms
	// silenceNoticed is how long a silent watch takes to be read again.
	silenceNoticed = 14 * second
)

// violation is a broken property. Those of one kind are probably of one fault.
type violation struct {
	kind, detail string
	wait         *wait
}

func (w *wait) broke(kind, format string, args ...any) []violation {
	return []violation{{kind, fmt.Sprintf(format, args...), w}}
}

// check holds a wait to the properties that need no twin.
func (w *wait) check() []violation {
	return slices.Concat(w.checkPass(), w.checkFailure(), w.checkCause(), w.checkTime(), w.checkRights(), w.checkRequests(), w.checkLeaks())
}

// Which nodes matter.

func (w *wait) isNamed(n *node) bool { return slices.Contains(w.named, n) }

// isBeneathTarget tells that the wait is to look at the node.
func (w *wait) isBeneathTarget(n *node) bool {
	return w.isNamed(n) || n.anyAbove(w.isNamed) && !n.skipped && n.role != backup
}

// counts leaves out an operator's Job, which only explains.
func (w *wait) counts(n *node) bool {
	return w.isNamed(n) || w.isBeneathTarget(n) && n.role != migration
}

// decides is false for a hook of Argo CD, which may run it again.
func (w *wait) decides(n *node) bool {
	return w.isNamed(n) || n.kind != job || n.parent.kind != application
}

// isDenied tells that the wait cannot read the node, or something on the way to it.
func (w *wait) isDenied(n *node) bool {
	hides := func(above *node) bool { return above.kind == w.denied || above.hasShard && w.denied == shard }
	return n.kind == w.denied || w.isElsewhere(n) || n.anyAbove(hides) || n.kind == webhook && w.denied == "EndpointSlice"
}

// isDeniedPods holds too if the wait cannot tell whose the pods are.
func (w *wait) isDeniedPods() bool { return w.denied == "Pod" || w.denied == "ReplicaSet" }

func (w *wait) counted() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for _, n := range w.nodes {
			if w.counts(n) && !yield(n) {
				return
			}
		}
	}
}

// Questions about the truth.

// during gives the moments that overlap a span of time, and when each ends.
func (h *history) during(from, to time.Duration) iter.Seq2[moment, time.Duration] {
	return func(yield func(moment, time.Duration) bool) {
		for i, m := range h.moments {
			end := forever
			if i+1 < len(h.moments) {
				end = h.moments[i+1].at
			}
			if m.at <= to && end >= from && !yield(m, end) {
				return
			}
		}
	}
}

// first gives the time within a span from which the node had those facts, or forever.
func (h *history) first(n *node, wanted facts, from, to time.Duration) time.Duration {
	for m := range h.during(from, to) {
		if m.of(n).has(wanted) {
			return max(m.at, from)
		}
	}
	return forever
}

func (h *history) ever(n *node, wanted facts, from, to time.Duration) bool {
	return h.first(n, wanted, from, to) < forever
}

func (h *history) always(n *node, wanted facts, from, to time.Duration) bool {
	for m := range h.during(from, to) {
		if !m.of(n).has(wanted) {
			return false
		}
	}
	return true
}

func (m moment) of(n *node) facts { return m.facts[n.index] }

// isGood tells that the whole release is ready at some time.
func (w *wait) isGood() bool {
	return slices.ContainsFunc(w.moments, func(m moment) bool { return w.allHave(m, ready) })
}

func (w *wait) allHave(m moment, wanted facts) bool {
	for n := range w.counted() {
		if !m.of(n).has(wanted) {
			return false
		}
	}
	return true
}

// sight is how long kwait may take to learn of a change: a few round trips and a poll for each level of the tree.
func (w *wait) sight() time.Duration {
	levels := 2
	for _, n := range w.nodes {
		levels = max(levels, n.depth()+2)
	}
	perLevel := w.options.PollInterval + 4*w.latency
	if w.denied != "" {
		perLevel += lastingRefusal
	}
	return 500*ms + time.Duration(levels)*perLevel
}

// afterFaults gives the time from which the wait has had a clear view for that long.
func (w *wait) afterFaults(from, length time.Duration) time.Duration {
	from = max(from, w.start)
	for range w.faults {
		for _, f := range w.faults {
			if f.at <= from+length {
				from = max(from, f.healed())
				if f.what == silent { // The silence begins with the last event that was held back.
					from = max(from, f.healed()+w.lag())
				}
			}
		}
	}
	return from
}

// lag is the longest that the story holds back an event of a watch.
func (w *wait) lag() (total time.Duration) {
	for _, f := range w.faults {
		if f.what == lagging {
			total += f.lasts
		}
	}
	return total
}

// hasTimeToSee tells that the wait sees what began at one time before it ends at the other.
func (w *wait) hasTimeToSee(from, to time.Duration) bool {
	return w.afterFaults(from, w.sight())+w.sight() < to
}

// replacedAt gives when a workload that had our template took another.
func (h *history) replacedAt(n *node) time.Duration {
	wasOurs := false
	for _, m := range h.moments {
		if wasOurs && !m.of(n).has(applied) {
			return m.at
		}
		wasOurs = n.isWorkload() && m.of(n).has(applied)
	}
	return forever
}

// healed allows for the pause before a read is tried again.
func (f fault) healed() time.Duration {
	switch f.what {
	case silent:
		return f.at + silenceNoticed
	case lagging:
		return f.at + 2*f.lasts
	default:
		return f.at + f.lasts + 1500*ms
	}
}

// Property 1: a pass means that our release was ready, down to its pods, or it says what was not proved.

func (w *wait) checkPass() []violation {
	if w.summary.Outcome != resolver.OutcomeMet {
		return nil
	}
	from := w.end - oneLook - 4*w.latency
	for n := range w.counted() {
		switch {
		case w.isExcused(n):
		case w.isDenied(n):
			if !w.ever(n, ready, from, w.end) && !w.warns(warning.Unread, warning.OwnerUnread, warning.OtherCluster) && !w.tellsOfRefusal() {
				return w.broke("1 pass with no word of a refusal", "%s was not ready, and could not be read", n)
			}
		case !w.ever(n, ready, from, w.end):
			return w.broke("1 false pass"+w.circumstance(n), "%s was not ready", n)
		case w.options.Drain && n.isWorkload() && !w.ever(n, drained, from, w.end) && (!w.isDeniedPods() || !w.warns(warning.AssumedPodsGone, warning.Unread)):
			return w.broke("1 pass before the old pods were gone", "%s had some", n)
		case n.isWorkload() && w.options.StableFor > 0 && !w.isStable(n):
			return w.broke("1 pass before --stable-for", "%s had not been seen to be ready for %s", n, w.options.StableFor)
		}
	}
	for _, n := range w.nodes {
		isListed := func(s resolver.Skipped) bool { return s.ResourceIdentifier == w.idOf(n) }
		isPassedOver := n.skipped && n.anyAbove(w.isNamed) && !w.isDenied(n) && !w.isExcused(n) && w.always(n, applied, from, w.end)
		if isPassedOver && !w.ever(n, removed, 0, w.end) && !slices.ContainsFunc(w.summary.Skipped, isListed) {
			return w.broke("1 pass with no word of a skipped child", "%s is not in the summary", n)
		}
	}
	if w.options.Strict && w.anyResult(func(r *resolver.ResourceResult) bool { return r.Basis == status.BasisAssumed }) {
		return w.broke("1 assumption under --strict", "a result has the basis assumed")
	}
	return nil
}

func (w *wait) isStable(n *node) bool {
	from := w.end - w.options.StableFor
	return from >= w.start && w.always(n, ready, from+second, w.end-oneLook)
}

// isExcused tells that the manual allows a pass whatever the state of the node.
func (w *wait) isExcused(n *node) bool {
	if gone := w.first(n, removed, 0, w.end); w.ever(n, removed, w.end-oneLook, w.end) {
		// Nothing shows a workload that an operator deleted before the wait could see it.
		return !w.hasTimeToSee(w.firstShown(n), gone) || w.end >= gone+grace && w.warns(warning.ChildDeleted)
	}
	if w.options.Once && n.anyAbove(func(p *node) bool { return p.hasShard }) && w.warns(warning.OwnerUnread) {
		return true // A single look has no time to wait for the kind in between.
	}
	if n.fate == killed && w.mayMissLiveness(n) {
		return true
	}
	if lag := w.lag(); lag > 0 && w.later.after > 0 && w.ever(n, ready, w.end-lag-oneLook, w.end) {
		return true // A watch that lags shows a moment at which ours was ready, before a later release took its place.
	}
	if n.parent != nil && n.root().isGitOps() && w.ever(n, overtaken, 0, w.end) {
		standsIn := w.isJudgedOnLater(n) && (!n.isWorkload() || w.ever(n, working, w.end-oneLook, w.end))
		return n.isGitOps() || standsIn || w.warns(warning.Overtaken) || w.ever(n, ready, 0, w.end)
	}
	if undone := w.replacedAt(n); n.byName && undone <= w.end {
		// Without the right to its ReplicaSets, only a template that the wait has seen tells of a rollback.
		return w.warns(warning.RolledBack) || !w.hasTimeToSee(0, undone) || w.denied == "ReplicaSet"
	}
	isTakenAsItWas := func(p *node) bool {
		if !w.isBeneathTarget(p) || w.always(p, ready|shown, w.end-oneLook, w.end) {
			return false
		}
		hasWaited := w.options.Once || w.end >= min(w.first(p, applied, 0, w.end), w.first(p, overtaken, 0, w.end))+grace-second
		switch {
		case p.isAdded:
			return !w.always(p.parent, settled, w.end-oneLook, w.end) && w.warns(warning.MoreMayCome)
		case p.statusFirst: // A single look has no time for the short waits.
			return w.options.Once
		case p.isOperator() && (w.isInstall || p.anyAbove(func(above *node) bool { return above.isAdded })):
			return hasWaited && w.warns(warning.NoStatus)
		case p.noGeneration:
			return hasWaited && w.warns(warning.OldStatus)
		default:
			return p.link == byValues && hasWaited && w.warns(warning.NotReconciled)
		}
	}
	return isTakenAsItWas(n) || n.anyAbove(isTakenAsItWas)
}

// mayMissLiveness tells that the wait could not see a liveness probe fail before a pod said that it was ready. Only the
// pod's Events show that.
func (w *wait) mayMissLiveness(n *node) bool {
	isHindered := len(w.faults) > 0 || w.options.PollInterval > 0
	return w.options.Once || w.denied == "Event" || w.isDeniedPods() ||
		isHindered && !w.hasTimeToSee(w.firstShown(n), w.first(n, seemsReady, 0, forever))
}

// firstShown gives the time from which the cluster leads from a target to the node.
func (w *wait) firstShown(n *node) time.Duration {
	for m := range w.during(0, forever) {
		if m.of(n).has(applied) && w.isShown(m, n) {
			return m.at
		}
	}
	return forever
}

// isJudgedOnLater tells that a nested deployer above the node was not seen at our commit, so that the later one does
// as well.
func (w *wait) isJudgedOnLater(n *node) bool {
	return n.anyAbove(func(p *node) bool { return p.isGitOps() && p.parent != nil && !w.wasSeenBefore(p, overtaken) })
}

// wasSeenBefore tells that the wait could see a nested deployer at our commit before it came to have those facts.
func (w *wait) wasSeenBefore(n *node, movedOn facts) bool {
	end := w.first(n, movedOn, 0, forever)
	for m := range w.during(w.start, end-ms) {
		if m.of(n).has(shown) && w.isShown(m, n) {
			return w.hasTimeToSee(m.at, end)
		}
	}
	return false
}

func (w *wait) warns(codes ...warning.Code) bool {
	return w.anyResult(func(r *resolver.ResourceResult) bool {
		return slices.ContainsFunc(r.Warnings.All(), func(given resolver.Warning) bool { return slices.Contains(codes, given.Code) })
	})
}

func (w *wait) tellsOfRefusal() bool {
	return slices.ContainsFunc(w.summary.Notices, func(notice string) bool { return strings.Contains(notice, "not allowed") })
}

func (w *wait) anyResult(test func(*resolver.ResourceResult) bool) bool {
	var within func(results []resolver.ResourceResult) bool
	within = func(results []resolver.ResourceResult) bool {
		return slices.ContainsFunc(results, func(r resolver.ResourceResult) bool { return test(&r) || within(r.Children.All()) })
	}
	return within(w.summary.Resources)
}

// circumstance tells apart violations that likely have different causes.
func (w *wait) circumstance(n *node) string {
	for _, f := range w.faults {
		if f.at <= w.end && w.end <= f.healed() {
			return ", during " + string(f.what)
		}
	}
	switch {
	case w.ever(n, removed, w.end-oneLook, w.end):
		return ", of a deleted child"
	case n.parent != nil:
		return ", beneath a " + n.parent.kind
	default:
		return ", of a " + n.kind
	}
}

// Property 2: a failure means that our release is bad, or heals later than the manual allows.

func (w *wait) checkFailure() []violation {
	if w.summary.Outcome != resolver.OutcomeFailed || w.mayFailAt(w.end) {
		return nil
	}
	for n := range w.counted() {
		if holder := w.holderAt(n, w.end); holder != nil && w.ever(n, broken, w.end-grace, w.end) && w.isGood() {
			what := holder.kind
			if holder.kind == job {
				what = strings.TrimSpace(string(holder.role) + " Job")
			}
			return w.broke("2 false failure beside a "+what, "%s was on its way, and the release turns out good", holder)
		}
	}
	return w.broke("2 false failure of a "+w.named[0].kind, "our release had no problem that had lasted")
}

// checkCause is for a release whose one problem is a crash. Once seen, that stays the cause, also after a rollback.
func (w *wait) checkCause() []violation {
	faulty := slices.DeleteFunc(slices.Clone(w.nodes), func(n *node) bool {
		return n.fate == healthy && n.takes < 10*second && !n.cannotBuild
	})
	if w.summary.Outcome != resolver.OutcomeFailed || len(faulty) != 1 || len(w.named) > 1 || w.later.after > 0 || w.denied != "" {
		return nil
	}
	n, result := faulty[0], w.summary.Resources[0]
	for m, end := range w.during(w.start, w.end) {
		wasSeen := w.showsTrouble(m, n) && w.hasTimeToSee(m.at, min(end, w.end))
		if n.fate == crashes && wasSeen && !w.isNamed(n) && (result.Cause == nil || !slices.Contains(result.Cause.Path, w.idOf(n))) {
			return w.broke("2 failure of a "+w.named[0].kind+" with another cause", "%s crashed, but the cause is %v", n, result.Cause)
		}
	}
	return nil
}

func (w *wait) mayFailAt(end time.Duration) bool {
	for n := range w.counted() {
		isSuperseded := w.isNamed(n) && w.replacedAt(n) <= end
		if w.ever(n, lost, 0, end) && w.decides(n) || isSuperseded {
			return true
		}
		if w.later.fate == crashes && w.first(n, overtaken, 0, end)+crashAfter < end && w.isJudgedOnLater(n) {
			return true
		}
		if n.parent != nil && w.ever(n, givenUp, 0, end) && !w.wasSeenBefore(n, overtaken) {
			return true // A nested deployer that has skipped our commit is judged on the later one.
		}
		hasLasted := w.first(n, broken, 0, end)+grace-second <= end && w.ever(n, broken, end-w.sight()-slack, end)
		isOutOfTime := w.options.Once || end >= w.start+w.timeout
		if hasLasted && (!w.isGood() || isOutOfTime || w.holderAt(n, end) == nil) {
			return true
		}
	}
	return false
}

// holderAt gives a node that kept the grace of a broken one from having run out at that time.
func (w *wait) holderAt(held *node, end time.Duration) *node {
	for _, n := range w.nodes {
		if n.role == migration && n.parent.hasty && n.parent != held.parent && !w.isNamed(n) {
			continue // The Jobs of an operator's resource that says it is ready count only for its own workloads.
		}
		if w.isNamed(n) && w.idOf(n).Context != w.idOf(held).Context {
			continue // The targets of different clusters do not wait for each other.
		}
		// A node that was on its way for only a moment may not have been seen.
		since := w.first(n, coming, max(end-grace+second, w.start), end)
		seen := w.afterFaults(since, w.sight()) + w.sight()
		if w.isBeneathTarget(n) && !w.isDenied(n) && seen < end && w.always(n, coming, since+ms, seen) {
			return n
		}
	}
	return nil
}

// Property 3: a good release passes, and a doomed one fails, within a stated time of the truth.

func (w *wait) checkTime() []violation {
	outcome := w.summary.Outcome
	isFaulty := slices.ContainsFunc(w.faults, func(f fault) bool {
		return f.at <= w.end && (w.options.Once || f.healed()+w.sight()+slack >= w.start+w.timeout)
	})
	if outcome == resolver.OutcomeError && !isFaulty {
		return w.broke("3 no verdict", "%v", w.summary.Error)
	}
	wanted, due := w.due()
	switch {
	case wanted == "" || outcome == resolver.OutcomeError:
		return nil
	case w.options.Once && outcome != wanted, !w.options.Once && w.end > due:
		kind := fmt.Sprintf("3 %s too late, for a %s", map[bool]string{true: "pass", false: "failure"}[wanted == resolver.OutcomeMet], w.named[0].kind)
		if w.options.StableFor > 0 && wanted == resolver.OutcomeMet {
			kind += " under --stable-for"
		}
		return w.broke(kind, "the outcome %s was due at %s", wanted, due)
	default:
		return nil
	}
}

// due gives the first outcome that the truth calls for, and when, or none.
func (w *wait) due() (resolver.Outcome, time.Duration) {
	for m, end := range w.during(w.start, forever) {
		if w.options.Once {
			return w.dueAtOnce(m, end)
		}
		if !w.hasSeenOurCommit(m) {
			break
		}
		if outcome, due := w.dueIn(m); due < min(end, w.start+w.timeout) {
			return outcome, due
		}
	}
	return "", forever
}

// dueAtOnce is for a single look at a state that has long been so.
func (w *wait) dueAtOnce(m moment, end time.Duration) (resolver.Outcome, time.Duration) {
	isLasting := m.at+grace+operatorDelay < w.start && end > w.end && w.hasSeenOurCommit(m)
	switch {
	case isLasting && w.isLost(m):
		return resolver.OutcomeFailed, w.start
	case isLasting && w.isPassing(m):
		return resolver.OutcomeMet, w.start
	default:
		return "", forever
	}
}

// hasSeenOurCommit is false if a later commit took its place before the wait could see it applied.
func (w *wait) hasSeenOurCommit(m moment) bool {
	root := w.roots[0]
	if !root.isGitOps() || !m.of(root).has(overtaken) {
		return true
	}
	return w.hasTimeToSee(w.first(root, shown, 0, forever), w.first(root, overtaken, 0, forever))
}

// dueIn gives the outcome that is due if things stay as they are at that moment.
func (w *wait) dueIn(m moment) (resolver.Outcome, time.Duration) {
	after := func(length time.Duration) time.Duration {
		length += w.sight() + slack
		return w.afterFaults(m.at, length) + length
	}
	switch {
	case w.isLost(m):
		return resolver.OutcomeFailed, after(0)
	case w.isPassing(m):
		return resolver.OutcomeMet, after(w.settling())
	case w.isGood() || w.isDeniedPods() || w.mayBeHeld(m):
		return "", forever
	}
	due := forever
	for n := range w.counted() {
		if w.showsTrouble(m, n) && !w.ever(n, ready, m.at, forever) {
			// The grace begins once the others have passed. Kubernetes must have tried again since then, and nothing
			// fails while a run is alive.
			over := after(w.settling() + grace)
			since := over - grace
			// A kill counts only after the grace. So does a failed pull, if one that is under way cannot be seen.
			if n.fate == killed || w.denied == "Event" && n.fate == noImage {
				since = over
			}
			due = min(due, max(over, w.triedAgain(n, since))+w.sight()+crashAfter)
		}
	}
	return resolver.OutcomeFailed, w.afterFaults(due-w.sight(), w.sight()) + w.sight()
}

func (w *wait) showsTrouble(m moment, n *node) bool {
	// Argo CD's render errors name no commit, so one from before the wait may be an earlier commit's.
	mayBeEarlier := n.kind == application && n.cannotBuild && w.ever(n, broken, 0, w.start+second)
	return w.counts(n) && m.of(n).has(broken) && w.isShown(m, n) && !mayBeEarlier
}

// isShown tells that the cluster leads from a target to the node, and shows that this is ours.
func (w *wait) isShown(m moment, n *node) bool {
	hides := func(p *node) bool {
		// A first install has no inventory until it ends, and only workloads are found without one.
		isUnlisted := p.isOperator() && p.parent != nil && p.parent.kind == helmRelease && w.isInstall && !m.of(p.parent).has(ready)
		return w.isBeneathTarget(p) && (!m.of(p).has(shown) || isUnlisted || w.isReplaced(m, p))
	}
	return !w.isDenied(n) && !n.anyAbove(hides) && !w.isReplaced(m, n)
}

// isReplaced tells that a later commit has given a nested deployer another spec or chart.
func (w *wait) isReplaced(m moment, n *node) bool {
	if !n.isGitOps() || n.parent == nil {
		return false
	}
	if !m.of(n.root()).has(overtaken) {
		// A later commit does as well as ours only once the root has reached it.
		isAhead := func(sign facts) bool { return m.of(n).has(sign) && !w.wasSeenBefore(n, sign) }
		return isAhead(hasLaterChart) || isAhead(overtaken)
	}
	return n.kind == helmRelease && n.link == byCommit || w.later.fate != "" && n.link != byCommit
}

func (w *wait) isLost(m moment) bool {
	for n := range w.counted() {
		needsPods := n.isWorkload() && w.isDeniedPods()
		if m.of(n).has(lost) && w.decides(n) && w.isShown(m, n) && !needsPods {
			return true
		}
	}
	return false
}

func (w *wait) isPassing(m moment) bool {
	isAssumed := w.options.Drain && w.isDeniedPods() || slices.ContainsFunc(w.nodes, func(n *node) bool { return n.hasNoStatus })
	if w.denied == application && slices.ContainsFunc(w.named, func(n *node) bool { return n.kind == applicationSet }) {
		return false // Only its Applications report a commit.
	}
	return w.allHave(m, settled|drained.when(w.options.Drain)) && (!isAssumed || !w.options.Strict)
}

// settling is the longest that the manual lets a release be held once it is ready.
func (w *wait) settling() time.Duration {
	longest := operatorDelay + second
	isRolledOut := func(n *node) bool { return n.isWorkload() && !n.unchanged }
	for n := range w.counted() {
		switch {
		case n.noGeneration && (n.hasty || !slices.ContainsFunc(n.children, isRolledOut)): // It has nothing new to say.
			longest = max(longest, grace+second)
		case n.noProbe:
			longest = max(longest, minReady+crashOnceAfter+second)
		case n.failsLivenessOnce:
			longest = max(longest, livenessPeriod+minReady+second)
		}
	}
	longest += w.options.StableFor
	if slices.ContainsFunc(w.nodes, func(n *node) bool { return n.hasNoStatus }) { // Its grace begins once all else is ready.
		longest += grace + w.options.StableFor
	}
	return longest
}

// mayBeHeld tells that something is on its way with no problem beneath it, which keeps the grace from running.
func (w *wait) mayBeHeld(m moment) bool {
	isFaulty := func(n *node) bool { return w.showsTrouble(m, n) }
	return slices.ContainsFunc(w.nodes, func(n *node) bool {
		isOpen := m.of(n).has(applied) && !m.of(n).has(settled) && (n.kind != job || m.of(n).has(coming))
		// A target that is still the old release's may be on its way too.
		isOpen = isOpen || n.hasNoStatus && w.options.Strict || !m.of(n).has(applied) && w.isNamed(n)
		return w.isBeneathTarget(n) && isOpen && n.kind != webhook && !n.anyWithin(isFaulty)
	})
}

// triedAgain gives when each broken pod of the node has failed a try that began after that time.
func (w *wait) triedAgain(n *node, since time.Duration) time.Duration {
	if !n.isWorkload() {
		return since
	}
	ended, last := map[*pod]bool{}, forever
	for _, a := range w.attempts {
		if a.node == n && a.began > since && !ended[a.pod] {
			ended[a.pod], last = true, a.ended
		}
	}
	return last
}

// Properties 4 and 5: naming the children, or taking away the faults, changes no outcome.

func (w *wait) checkTwin(twin *wait) []violation {
	mine, other := w.summary.Outcome, twin.summary.Outcome
	if mine == other || !w.hasOneOutcome() || !twin.hasOneOutcome() {
		return nil
	}
	if w.twin == withoutFaults {
		return w.broke(fmt.Sprintf("5 %s changes the outcome", w.faults[0].what), "%s with the faults, and %s without", mine, other)
	}
	// A parent has a word of its own too, which may be the first or the last.
	mineDue, _ := w.due()
	if otherDue, _ := twin.due(); mineDue != otherDue {
		return nil
	}
	return w.broke("4 naming a "+w.named[0].kind+" changes the outcome", "%s for the parents, and %s for their children", mine, other)
}

// hasOneOutcome is false where the outcome is a race: between a pass and a later failure, a late recovery and the
// grace, or a verdict and the timeout.
func (w *wait) hasOneOutcome() bool {
	outcome, due := w.due()
	if outcome == resolver.OutcomeMet {
		for at := w.start; at < due; at += second {
			if w.mayFailAt(at) {
				return false
			}
		}
		return true
	}
	hasExcuse := slices.ContainsFunc(w.nodes, func(n *node) bool { return w.isDenied(n) || n.isAdded || w.isExcused(n) })
	return outcome == resolver.OutcomeFailed && !w.isGood() && !hasExcuse
}

// Property 6: requests follow kinds and namespaces, not objects, and nothing is left running. See checkRights too.

func (w *wait) checkRequests() []violation {
	// Up to 4 names have a watch each. A watch is read again for each verdict that needs proof, and when it is silent.
	const names = 4
	elapsed := w.end - w.start
	reads := 6 + 2*int(elapsed/silenceNoticed)
	if poll := w.options.PollInterval; poll > 0 {
		reads += int(elapsed / poll)
	}
	for _, f := range w.faults {
		reads += 10 + 3*int(f.lasts/second)
	}
	// After a refusal, each name may be read by itself.
	isNarrowed := func(kind string) bool {
		return kind == w.denied || slices.ContainsFunc(w.faults, func(f fault) bool {
			return (f.what == forbidden || f.what == restart) && (f.kind == kind || f.kind == apitest.AllKinds)
		})
	}
	counts := map[apitest.Request]int{}
	for _, request := range slices.Concat(w.requests, w.edge.Requests) {
		key := apitest.Request{Kind: request.Kind, Namespace: request.Namespace}
		if counts[key]++; counts[key] > names*reads && !isNarrowed(key.Kind.Kind) {
			return w.broke("6 too many requests", "more than %d for %s in %q", names*reads, key.Kind, key.Namespace)
		}
	}
	return nil
}

func (w *wait) checkLeaks() []violation {
	if w.leak != "" {
		return w.broke("6 something is left running", "%s", w.leak)
	}
	return nil
}
