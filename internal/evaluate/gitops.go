package evaluate

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kwait/kwait/internal/gitops"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// ErrNoCommits is in the error of a wait for a commit on an object that turns out to report none.
var ErrNoCommits = errors.New("a commit cannot be waited for")

// gitOpsFacts is what an object has to do with Flux or Argo CD. Each part is nil for most objects.
type gitOpsFacts struct {
	deploy *gitops.Deploy
	// began is the deploy's, by our clock.
	began    time.Time
	artifact *gitops.Artifact
	// applier is set for an object that is not yet its manifest's, and that such a tool applies.
	applier *target.ID
}

func (s *Snapshot) addGitOps(object Object, skew workload.Skew) {
	if loose, isLoose := object.(*unstructured.Unstructured); isLoose {
		s.gitOps.deploy, s.gitOps.artifact = gitops.Read(loose), gitops.ReadArtifact(loose)
	}
	if deploy := s.gitOps.deploy; deploy != nil {
		s.gitOps.began = skew.Local(deploy.Began)
	}
	if !s.revision.isWanted() {
		if applier := gitops.ApplierOf(object); applier.Name != "" {
			s.gitOps.applier = &applier
		}
	}
}

// gitOpsState keeps a stage through Flux's retries, each of which begins by taking back all that the last one said.
type gitOpsState struct {
	// applied is the last revision whose objects were seen to be written.
	applied string
}

// awaitCommit lets no verdict stand, good or bad, that is about another commit than the one wanted.
func (e *evaluation) awaitCommit(verdict status.Verdict) status.Verdict {
	deploy, wanted := e.snapshot.gitOps.deploy, e.Spec.Revisions
	switch {
	case verdict.Status == status.Terminating:
		return verdict
	case len(wanted) > 0 && deploy == nil:
		return e.reject("it is no Flux or Argo CD object")
	case deploy == nil:
		return verdict
	case len(wanted) > 0 && deploy.NoCommits != "":
		return e.reject(deploy.NoCommits)
	case len(wanted) > 0 && !gitops.HasCommit(deploy.Commits, wanted):
		if waiting, isOther := e.otherCommit(deploy); isOther {
			return waiting
		}
	}

	if deploy.Requested {
		return inProgress(reason.Stale, "a sync has been requested, and has not begun")
	}
	if deploy.Unsettled && verdict.Status == status.Current {
		return inProgress(reason.NotReady, text.Join("its status is not yet that of "+deploy.Revision, deploy.Error))
	}
	// With no commit named, the one that does not build may be about to be replaced.
	if deploy.CannotBuild && len(wanted) > 0 && verdict.Status == status.InProgress {
		e.retrying = true
		message := text.Join(deploy.Revision+" does not build", deploy.Error)
		return inProgress(reason.Retrying, text.Brief(gitops.Short(message)))
	}
	// Flux's status counts as stale until it succeeds, which would hide why it does not.
	if verdict.Reason == reason.Stale && deploy.Error != "" {
		verdict.Message = text.Brief(text.Clauses(verdict.Message, deploy.Error))
	}
	verdict.Message = gitops.Short(verdict.Message)
	return verdict
}

func (e *evaluation) reject(why string) status.Verdict {
	e.needs.Abort = fmt.Errorf("%s: %w: %s", e.ID, ErrNoCommits, why)
	return e.unknown(e.needs.Abort)
}

// otherCommit says which revision is there, and why ours is not. It reports false if the source shows that revision
// to be made of our commit after all.
func (e *evaluation) otherCommit(deploy *gitops.Deploy) (status.Verdict, bool) {
	why := deploy.Error
	if source := e.findRelated(deploy.Source); source != nil && source.gitOps.artifact != nil {
		artifact := source.gitOps.artifact
		isFetched := gitops.HasCommit(artifact.Commits, e.Spec.Revisions)
		switch {
		case isFetched && artifact.Revision == deploy.Revision:
			return status.Verdict{}, false
		case isFetched:
			why = text.Clauses(PathText(source.ID)+" has fetched it", why)
		case source.verdict.Status == status.Current:
			why = PathText(source.ID) + " has not fetched it"
			if artifact.Suspended {
				why += ", and is suspended"
			}
		default:
			why = text.Join(PathText(source.ID)+" has not fetched it", source.verdict.Message)
		}
	}
	if deploy.Suspended {
		why = "it is suspended"
	}
	at := "it has no revision yet"
	if deploy.Revision != "" {
		at = "it is at " + deploy.Revision
	}
	message := text.Clauses("waiting for commit "+text.List(e.Spec.Revisions), at, why)
	return inProgress(reason.OtherRevision, text.Brief(gitops.Short(message))), true
}

// findRelated gives the snapshot of an object that only explains, or nil.
func (e *evaluation) findRelated(id target.ID) *Snapshot {
	if id.Name == "" {
		return nil
	}
	w := Watch{Subject: Subject{Keep: All, Kind: id.GroupKind}, Namespace: id.Namespace, ExplainsOnly: true}
	e.watch(w)
	found := e.Related.Snapshots(w)
	if i := slices.IndexFunc(found, func(s *Snapshot) bool { return s.ID == id }); i >= 0 {
		return found[i]
	}
	return nil
}

// followInventory is for a Flux object or an Application, whose children are the objects that it has applied.
func (e *evaluation) followInventory(verdict status.Verdict) status.Verdict {
	deploy, state := e.snapshot.gitOps.deploy, &e.generation.gitOps
	if deploy.Remote {
		e.needs.Notices = append(e.needs.Notices, e.ID.String()+" deploys to another cluster, so its own status decides")
		return verdict
	}
	// An Application says with Stale that it has not compared its new spec. Flux says so of any failure.
	isOldSpec := e.ID.GroupKind == gitops.Application && verdict.Reason == reason.Stale
	if verdict.Reason == reason.OtherRevision || verdict.Status == status.Unknown || isOldSpec {
		return verdict
	}
	if deploy.Stage == gitops.Applied {
		state.applied = deploy.Revision
	}
	isRetried := e.ID.GroupKind == gitops.Kustomization && state.applied != "" && state.applied == deploy.Revision
	if deploy.Stage == gitops.Preparing && !isRetried {
		return verdict
	}

	// The children of each revision are read anew, and so after their parent.
	revision := deploy.Revision + " " + strconv.FormatBool(deploy.Stage == gitops.Applying)
	children := make([]Child, len(deploy.Objects))
	for i, object := range deploy.Objects {
		children[i] = Child{Target: target.Target{ID: object.ID, Version: object.Version}, Role: Listed, Revision: revision}
		children[i].Explains = object.IsHook
		if object.IsHook || traitsOf(object.ID.GroupKind).RunsToEnd {
			children[i].SkipIfAbsent = "it may have run and been removed"
		}
	}
	if deploy.Stage == gitops.Applying {
		return e.judgeByWrittenChildren(verdict, children, e.snapshot.gitOps.began)
	}
	return e.judgeByChildren(verdict, children)
}

// explainByApplier adds, for an object that is not yet its manifest's, the error of what should have applied that.
func (e *evaluation) explainByApplier(verdict status.Verdict) status.Verdict {
	if e.snapshot.gitOps.applier == nil || verdict.Status != status.InProgress {
		return verdict
	}
	applier := e.findRelated(*e.snapshot.gitOps.applier)
	if applier == nil || applier.gitOps.deploy == nil {
		return verdict
	}
	trouble := applier.gitOps.deploy.Error
	if applier.verdict.Status == status.Failed {
		trouble = applier.verdict.Message
	}
	if applier.gitOps.deploy.Suspended {
		trouble = "it is suspended"
	}
	if trouble != "" {
		told := text.Join(PathText(applier.ID)+" applies it", gitops.Short(trouble))
		verdict.Message = text.Brief(text.Clauses(verdict.Message, told))
	}
	return verdict
}

func (p *readPlan) addGitOpsSource() {
	if kind := p.spec.ID.GroupKind; len(p.spec.Revisions) > 0 && gitops.Deploys(kind) && kind != gitops.Application {
		p.add(resourceOf(gitops.GitRepository), true, "why a commit has not been applied")
	}
}
