package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/manifest/decode"
	"github.com/kwait/kwait/pkg/target"
)

const maxNameLength = 53

// Follower keeps to one revision of a release, so that a rollback cannot take the place of the revision that failed.
type Follower struct {
	// options is nil if the release's objects do not matter.
	options  *decode.Options
	deleting bool
	// named tells that the target asks for a revision, and next that it asks for the revision "next".
	named, next bool

	started bool
	release Release
}

// NewFollower gives an error for a target that no release can meet.
func NewFollower(wanted target.Target, withObjects bool) (*Follower, error) {
	compiled, err := goal.Compile(wanted.Goal)
	if err != nil {
		return nil, err
	}
	name := wanted.ID.Name
	switch {
	case len(name) > maxNameLength || len(validation.IsDNS1123Subdomain(name)) > 0:
		return nil, fmt.Errorf("%q is not the name of a Helm release; give one as helm list prints it", name)
	case wanted.ID.Namespace == "":
		return nil, errors.New("a Helm release needs a namespace")
	case compiled.NeedsFields():
		return nil, errors.New("a Helm release has no fields to test; its goal can be ready, create or delete")
	case compiled.Delete() && len(wanted.Revisions) > 0:
		return nil, errors.New("an uninstall has no revision; leave that out")
	}

	f := &Follower{deleting: compiled.Delete(), named: len(wanted.Revisions) > 0}
	f.next = slices.Equal(wanted.Revisions, []string{target.NextRevision})
	if f.named && !f.next {
		given := strings.Join(wanted.Revisions, ", ")
		if f.release.Wanted, err = strconv.Atoi(given); err != nil || f.release.Wanted < 1 {
			return nil, fmt.Errorf("%q is not a revision of a Helm release; give one number from 1, or next", given)
		}
	}
	if withObjects && !compiled.CreateOnly() {
		f.options = &decode.Options{Namespace: wanted.ID.Namespace, Goal: wanted.Goal, Checks: wanted.Checks}
	}
	return f, nil
}

// Update takes all the records that the release has now, and describes the wanted revision.
func (f *Follower) Update(ctx context.Context, history History) (*Release, error) {
	r, newest := &f.release, history.Newest()
	if r.Ours == nil {
		r.Wanted = f.pick(newest)
	}
	f.started = true

	other := r.Newest
	r.Newest = nil
	if newest != nil && newest.Revision != r.Wanted {
		var err error
		if r.Newest, err = describe(ctx, newest, other, nil); err != nil {
			return nil, err
		}
	}
	if f.movesOn() {
		*r = Release{Wanted: newest.Revision}
	}

	// A release that is installed again numbers its revisions from 1 again, so only the UID tells two records apart.
	stored := history[r.Wanted]
	r.Removed = r.Removed || r.Ours != nil && (stored == nil || stored.uid != r.Ours.stored.uid)
	if stored != nil && !r.Removed {
		ours, err := describe(ctx, stored, r.Ours, f.options)
		if err != nil {
			return nil, err
		}
		r.Ours = ours
	}

	r.Version = ""
	for _, version := range []*Stored{stored, newest} {
		if version != nil {
			r.Version += version.resourceVersion + " "
		}
	}
	return new(*r), nil
}

// pick gives the wanted revision until its record has been seen.
func (f *Follower) pick(newest *Stored) int {
	wanted := f.release.Wanted
	switch {
	case f.named && !f.next:
		return wanted
	case newest == nil:
		return 0
	case f.next && !f.started && !newest.status.IsPending():
		return newest.Revision + 1
	case wanted > 0:
		return wanted
	case newest.status.IsRemoval() && !f.deleting && !f.next:
		return 0 // It is as good as absent, and may be installed again.
	default:
		return newest.Revision
	}
}

// movesOn tells that a later revision is now the one to wait for, as no revision was asked for.
func (f *Follower) movesOn() bool {
	r := &f.release
	switch {
	case f.named || r.Ours == nil || !r.IsOvertaken() || r.Ours.Status.IsRemoval():
		return false
	case f.deleting:
		return true
	default:
		return r.Ours.Status != Failed && !r.Newest.isRollback()
	}
}
