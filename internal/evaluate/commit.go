package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/pkg/warning"
)

// ErrNoCommits is in the error of a wait for a commit on an object that turns out to report none.
var ErrNoCommits = errors.New("a commit cannot be waited for")

// Ancestry is the question whether one commit descends from another.
type Ancestry struct{ Ancestor, Descendant string }

// commitState is how a deployer has moved among commits during the wait.
type commitState struct {
	// unseen are the versions that have come since the last evaluation. A commit may come and go between two.
	unseen []*Snapshot
	// reached holds the wanted commit, and every commit that the deployer has reached after it.
	reached parent.Commits
	// ours holds the applied commits that stand for the wanted one. applied is the deployer's last version at those
	// commits, and wasReady tells that this version was ready.
	ours     parent.Commits
	applied  *Snapshot
	wasReady bool
	// overtakenAt is zero unless the deployer has moved on from the wanted commit.
	overtakenAt time.Time
	// first is how the deployer stood when it was first read.
	first *parent.Release
	// reporter is the Application through which an ApplicationSet was seen to get the commit.
	reporter target.ID
}

// maxUnseen bounds the versions that are kept for a deployer which is not evaluated as far as its commit.
const maxUnseen = 32

func (c *commitState) observe(s *Snapshot) {
	if parent.TakesCommit(s.ID.GroupKind) && len(c.unseen) < maxUnseen {
		c.unseen = append(c.unseen, s)
	}
}

// wantedCommits gives what the user asks of a target, or what the parents ask of a nested deployer.
func (e *evaluation) wantedCommits() parent.Wanted {
	if len(e.Spec.Revisions) > 0 {
		return parent.Wanted{AnyOf: e.Spec.Revisions}
	}
	if release := e.snapshot.release; release != nil && len(e.Terms.Commits) > 0 {
		return parent.Wanted{BySource: e.Terms.Commits.Only(release.Revision.Commits)}
	}
	return parent.Wanted{}
}

// requireCommit stops at a deployer that has not reached the wanted commit, since its status, good or bad, is about
// another commit. It sets e.release to the release that the later stages must judge.
func (e *evaluation) requireCommit() (status.Verdict, bool) {
	s := e.snapshot
	e.release = s.release
	if e.ID.IsHelmRelease() || s.verdict.Status == status.Terminating {
		return goOn()
	}
	wanted := e.wantedCommits()
	if s.release == nil && wanted.IsZero() {
		return goOn()
	}
	if s.release == nil {
		return e.reject("it is no Flux or Argo CD object"), true
	}
	state := e.object.commit
	unseen := state.unseen
	state.unseen = nil
	switch {
	case e.isChild() && s.release.Suspended:
		return goOn()
	case wanted.IsZero():
		return e.requireInputs()
	case s.release.Revision.NoCommits != "":
		return e.reject(s.release.Revision.NoCommits), true
	case e.ID.GroupKind == parent.ApplicationSet:
		return e.requireReporter(wanted)
	}

	for _, version := range append(unseen, s) {
		e.release = e.trackCommit(wanted, version)
	}
	if e.release == nil {
		e.release = s.release
		return e.awaitCommit(wanted)
	}
	return e.requireInputs()
}

// trackCommit takes each version of a deployer in turn. It gives the release of the wanted commit, or nil if there is
// none yet.
func (e *evaluation) trackCommit(wanted parent.Wanted, s *Snapshot) *parent.Release {
	state, release := e.object.commit, s.release
	// Any acceptable commit can stand for the wanted one until one of them has been applied. After that, a further
	// commit overtakes the applied one.
	match := func(r *parent.Release) parent.Commits {
		if r == nil {
			return nil
		}
		if state.ours == nil {
			return wanted.Match(r.Revision.Commits, e.standsFor)
		}
		if same := (parent.Wanted{AnyOf: wanted.AnyOf}).Match(r.Revision.Commits, parent.SameCommit); same != nil {
			return same
		}
		return parent.Wanted{BySource: state.ours}.Match(r.Revision.Commits, parent.SameCommit)
	}

	if matched := match(release); matched != nil {
		state.reached, state.overtakenAt = state.reached.With(matched), time.Time{}
		// helm-controller says that it is upgrading before it says to what, so Applying may be the next commit's.
		wasApplied := state.applied != nil && state.applied.release.Stage == parent.Applied
		if release.Stage == parent.Applied || release.Stage == parent.Applying && !wasApplied || release.RolledBack {
			state.ours, state.applied, state.wasReady = matched, s, s.verdict.Status == status.Current
		}
		return release
	}
	ours := release.LastSync
	if matched := match(ours); matched != nil {
		state.ours, state.reached = matched, state.reached.With(matched)
	} else if state.applied != nil {
		ours = state.applied.release
	} else {
		return nil
	}
	state.reached = state.reached.With(release.Revision.Commits.Only(state.ours))
	state.overtakenAt = cmp.Or(state.overtakenAt, e.Now)
	if ours == release.LastSync {
		// Argo CD forgets this sync when it begins the next.
		remembered := *s
		remembered.release, remembered.verdict = ours, *ours.Verdict
		state.applied = &remembered
		state.wasReady = state.wasReady || ours.Verdict.Status == status.Current
	}
	return ours
}

// standsFor tells whether a commit is the wanted one, or under --or-later a descendant of it.
func (e *evaluation) standsFor(wanted, commit string) bool {
	if parent.SameCommit(wanted, commit) {
		return true
	}
	if !e.Policy.OrLater {
		return false
	}
	question := Ancestry{wanted, commit}
	descends, known := e.Related.Descends(question)
	if !known {
		e.needs.Ancestry = append(e.needs.Ancestry, question)
	}
	return descends
}

func (e *evaluation) reject(why string) status.Verdict {
	e.needs.Abort = fmt.Errorf("%s: %w: %s", e.ID, ErrNoCommits, why)
	return e.unknown(e.needs.Abort)
}

// awaitCommit is for a deployer that has not reported the wanted commit. It says which revision is there, and why.
func (e *evaluation) awaitCommit(wanted parent.Wanted) (status.Verdict, bool) {
	release := e.snapshot.release
	why := release.Problem.Message
	if source, _ := e.lookUp(release.Source, Unstructured, true); source != nil && source.artifact != nil {
		artifact, name := source.artifact, PathText(source.ID)
		isFetched := wanted.Match(parent.Commits{release.Revision.Source(): artifact.Hashes}, parent.SameCommit) != nil
		switch {
		case isFetched && artifact.Revision == release.Revision.Name:
			return goOn() // The revision is a digest, and the source shows it to be made of our commit.
		case isFetched:
			why = text.Clauses(name+" has fetched it", why)
		case artifact.NoCommits && !e.isChild() && !slices.ContainsFunc(wanted.AnyOf, parent.IsDigest):
			return e.reject("the artifact of " + name + " names no commit; push it with --revision, or name none"), true
		case source.verdict.Status != status.Current:
			why = text.Join(name+" has not fetched it", source.verdict.Message)
		case artifact.Suspended:
			why = name + " has not fetched it, and is suspended"
		default:
			why = name + " has not fetched it"
		}
	}
	if release.Suspended {
		why = "it is suspended"
	}
	if e.isProblemOfThisWait(release.Problem) {
		return e.failOnRetries(e.retrying(release.Problem)), true
	}
	at := "it has no revision yet"
	if release.Revision.Name != "" {
		at = "it is at " + release.Revision.Name
	}
	return e.awaitDeployer(text.Clauses("waiting for commit "+wanted.String(), at, why), release.MayIgnoreCommits)
}

// isProblemOfThisWait is for an error that names no commit. Argo CD reports a render error without the commit that it
// could not render, so only an error that came after the wait began is taken for ours.
func (e *evaluation) isProblemOfThisWait(problem parent.Problem) bool {
	if !problem.Lasting || problem.Since.IsZero() {
		return false
	}
	first := e.object.commit.first.Problem
	return !first.Since.Equal(&problem.Since) || !first.Lasting || !e.snapshot.skew.Local(problem.Since).Before(e.Start)
}

// awaitDeployer stops at a deployer that has yet to act on the commit. A nested one that is ready, and may have no
// reason to act, is assumed to have none once the grace period is over.
func (e *evaluation) awaitDeployer(message string, mayNotAct bool) (status.Verdict, bool) {
	message = text.Brief(parent.Short(message))
	if mayNotAct && e.isChild() && e.Policy.mayAssume() && e.snapshot.verdict.Status == status.Current {
		until := e.object.firstSeen.Add(e.Policy.Grace)
		if !e.Now.Before(until) {
			e.isOtherRevision = true
			e.warn(warning.NotReconciled, "it is ready, and is assumed to be unchanged by the commit: "+message)
			return goOn()
		}
		e.assumable = assumableLater
		e.requeueAt(until)
	}
	return inProgress(reason.OtherRevision, message), true
}

// requireReporter stops at an ApplicationSet until one of its Applications reports the wanted commit, since the set
// itself reports none. That Application shows which repository and branch the commit belongs to, and which commits
// follow it there.
func (e *evaluation) requireReporter(wanted parent.Wanted) (status.Verdict, bool) {
	state := e.object.commit
	var why string
	for _, child := range e.release.Children {
		if state.reporter.Name != "" && state.reporter != child.ID {
			continue
		}
		app, access := e.lookUp(child.ID, Unstructured, false)
		if access.State == Forbidden {
			why = "not allowed to read " + access.Subject
		}
		if app == nil || app.release == nil {
			continue
		}
		for _, release := range []*parent.Release{app.release, app.release.LastSync} {
			if release != nil && state.reached == nil {
				if state.reached = wanted.Match(release.Revision.Commits, e.standsFor); state.reached != nil {
					state.reporter = child.ID
				}
			}
		}
		state.reached = state.reached.With(app.release.Revision.Commits.Only(state.reached))
		if problem := app.release.Problem; state.reached == nil && problem.Message != "" {
			why = text.Join(PathText(child.ID), problem.Message)
		}
	}
	if state.reached != nil {
		return goOn()
	}
	message := text.Clauses("waiting for one of its Applications to report commit "+wanted.String(), why)
	return inProgress(reason.OtherRevision, text.Brief(message)), true
}
