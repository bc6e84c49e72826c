package evaluate

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

func TestFindRemovedJob(t *testing.T) {
	ended := func(why string, at float64) func(*scene) {
		return put(workload.Events, eventAbout(jobs, corev1.EventTypeNormal, why, at))
	}
	manifest := func(hasTTL bool) func(*scene) {
		return func(s *scene) { s.Spec.Manifest = &target.Manifest{HasTTL: hasTTL} }
	}
	absent := moment{gone: true, want: status.NotFound}
	tell(t,
		story{"a recent event tells", jobs, ended("Completed", -10), []moment{{gone: true, want: status.Current, says: "since removed"}}},
		story{"also of a failure", jobs, ended("BackoffLimitExceeded", -10), []moment{{gone: true, want: status.Failed}}},
		story{"an old one is an assumption", jobs, ended("Completed", -1800), []moment{absent, {at: 30, want: status.Current, check: isAssumed}}},
		story{"as is one from before the grace period", jobs, ended("Completed", -40), []moment{absent, {at: 30, want: status.Current, check: isAssumed}}},
		story{"an old failure waits for a new Job, and never passes", jobs, all(ended("BackoffLimitExceeded", -40), strict), []moment{
			absent, {at: 29, want: status.NotFound, says: "last Job of this name failed"}, {at: 30, want: status.Failed},
		}},
		story{"strict makes no assumption", jobs, all(ended("Completed", -1800), strict), []moment{absent, {at: 30, want: status.NotFound}}},
		story{"with a TTL and no event it is assumed", jobs, manifest(true), []moment{absent, {at: 30, want: status.Current, says: "TTL"}}},
		story{"with no TTL it cannot have run", jobs, all(manifest(false), ended("Completed", -10)), []moment{absent, {at: 30, want: status.NotFound}}},
	)
}
