package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/manifest/decode"
	"github.com/kwait/kwait/internal/redact"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/target"
)

// Release is the state of the wanted revision of a release. It does not change once it is made.
type Release struct {
	// Wanted is the number of that revision, or 0 while any will do.
	Wanted int
	// Ours is that revision as it was last seen, or nil if it never was. Removed tells that its record has gone since.
	Ours    *Revision
	Removed bool
	// Newest is the release's newest revision if that is another one, whether earlier or later.
	Newest *Revision
	// Version changes whenever one of those records does.
	Version string
}

// IsOvertaken tells that there is a later revision than the wanted one.
func (r *Release) IsOvertaken() bool {
	return r.Wanted > 0 && r.Newest != nil && r.Newest.Number > r.Wanted
}

// Revision is what a wait keeps of a record.
type Revision struct {
	Number      int
	Status      Status
	Description string
	// RollbackTo is the revision that this one restores, or 0.
	RollbackTo int
	// Created is by the server's clock. Helm writes the record before it runs a hook or applies an object.
	Created metav1.Time

	// The fields from here on are set only for the wanted revision. Hooks has those that have started, one for each name.
	Objects []target.Target
	Hooks   []Hook
	Notices []string

	stored *Stored
}

// Hook is one object of a hook.
type Hook struct {
	target.Target
	// Started tells apart the runs of a hook that has several events.
	Started   time.Time
	Failed    bool
	succeeded bool
}

// String gives the form "revision 3 is deployed".
func (r *Revision) String() string {
	if r.Status == Failed {
		return fmt.Sprintf("revision %d failed", r.Number)
	}
	return fmt.Sprintf("revision %d is %s", r.Number, r.Status)
}

func (r *Revision) isRollback() bool { return r.RollbackTo > 0 || r.Status == PendingRollback }

// describe unpacks a record, unless known already describes that version of it. Nil options leave out the objects.
func describe(ctx context.Context, stored *Stored, known *Revision, options *decode.Options) (*Revision, error) {
	isSameRecord := known != nil && known.stored.uid == stored.uid && known.Number == stored.Revision
	if isSameRecord && known.stored.resourceVersion == stored.resourceVersion {
		return known, nil
	}
	unpacked, err := unpack(stored.packed)
	if err != nil {
		return nil, fmt.Errorf("cannot decode Helm's record %s: %w; see whether helm status can", stored.name, err)
	}
	revision := &Revision{
		Number: stored.Revision, Status: unpacked.Info.Status,
		Description: redact.Text(text.ClipTo(unpacked.Info.Description, maxDescriptionBytes)),
		RollbackTo:  unpacked.rollbackTo(), Created: stored.Created, stored: stored,
	}
	if options == nil {
		return revision, nil
	}

	reading := *options
	reading.Namespace = cmp.Or(unpacked.Namespace, options.Namespace)
	reading.Allowance = &decode.Allowance{Objects: maxObjects, Values: maxValues}
	if isSameRecord { // A revision's manifest never changes.
		revision.Objects, revision.Notices = known.Objects, known.Notices
	} else {
		err = revision.addObjects(ctx, unpacked, reading)
	}
	if err == nil && !options.IsDeleting() { // An uninstall leaves the hooks.
		err = revision.addHooks(ctx, unpacked, reading)
		revision.markObjects()
	}
	if errors.Is(err, decode.ErrAllowance) {
		err = errTooManyValues
	}
	if err != nil {
		return nil, fmt.Errorf("in Helm's record %s: %w; or go by its status alone, with --children=false", stored.name, err)
	}
	return revision, nil
}

func (r *Revision) addObjects(ctx context.Context, from *record, options decode.Options) error {
	decoded, err := decode.Rendered(ctx, "the manifest", from.Manifest, options)
	if err != nil {
		return err
	}
	r.Objects, r.Notices = decoded.Targets(), decoded.Notices
	return nil
}

func (r *Revision) addHooks(ctx context.Context, from *record, options decode.Options) error {
	for _, hook := range from.Hooks {
		// A rollback copies the hooks of the revision that it restores, with their last runs.
		run := hook.LastRun
		if run.Started.IsZero() || run.Started.Before(from.Info.Began.Time) {
			continue
		}
		decoded, err := decode.Rendered(ctx, hook.Path, hook.Manifest, options)
		if err != nil {
			return err
		}
		for _, object := range decoded.Targets() {
			object.InstallHook = false // The record tells that it is this revision's.
			object.Manifest.HelmHook, object.Manifest.AppliedByHelm = true, true
			r.Hooks = append(r.Hooks, Hook{
				Target: object, Started: run.Started.Time, Failed: run.Phase == "Failed", succeeded: run.Phase == "Succeeded",
			})
		}
	}
	return nil
}

// markObjects notes in each object's manifest whether Helm has applied it, and whether a hook has the same name. Of the
// hooks that share a name it keeps the one that started last, and it drops that one too if it has succeeded and an
// ordinary object has the name.
func (r *Revision) markObjects() {
	last := map[target.ID]*Hook{}
	for i, hook := range r.Hooks {
		if other := last[hook.ID]; other == nil || !hook.Started.Before(other.Started) {
			last[hook.ID] = &r.Hooks[i]
		}
	}

	r.Objects = slices.Clone(r.Objects) // An earlier Revision has them too.
	for i, object := range r.Objects {
		hook, manifest := last[object.ID], *object.Manifest
		manifest.AppliedByHelm, manifest.HelmHook = r.Status == Deployed, hook != nil
		r.Objects[i].Manifest = &manifest
		if hook != nil && hook.succeeded {
			delete(last, object.ID)
		}
	}

	var hooks []Hook
	for i, hook := range r.Hooks {
		if last[hook.ID] == &r.Hooks[i] {
			hooks = append(hooks, hook)
		}
	}
	r.Hooks = hooks
}
