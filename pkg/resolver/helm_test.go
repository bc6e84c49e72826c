package resolver_test

import (
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/helm/helmtest"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// Neither manifest has anything to compare, so only Helm's record tells the old object from the new.
const (
	webManifest  = "# Source: shop/templates/web.yaml\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}"
	hookManifest = "{apiVersion: batch/v1, kind: Job, " +
		"metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}}"
)

func helmRecord(revision int, status string) helmtest.Record {
	return helmtest.Record{Revision: revision, Status: status, Manifest: webManifest, Began: time.Now()}
}

func shopRelease(revisions ...string) target.Target {
	release := target.HelmRelease("shop", "shop")
	release.Revisions = revisions
	return release
}

func appliedByHelm(d *appsv1.Deployment) {
	d.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "helm", Time: new(metav1.Now())}}
}

func TestHelmBesideAnUpgrade(t *testing.T) {
	scenario(t, "the old release's crash counts, with a new grace, only once Helm is done", func(t *testing.T) {
		w := newWorld(helmRecord(1, "deployed").Secret())
		w.put(edited(w.family(deployment("web")), secretMissing))
		time.Sleep(time.Hour)
		upgrade := helmRecord(2, "pending-upgrade")
		w.put(upgrade.Secret())
		r := w.wait(t, defaults, shopRelease(target.NextRevision)).at(200)
		r.shows("shop", status.InProgress, "revision 2 is pending-upgrade")
		w.put(upgrade.With("deployed").Secret())
		r.ends(resolver.OutcomeFailed, 230)
	})
	scenario(t, "a watch that lags behind the record does not pass the old object", func(t *testing.T) {
		w := newWorld(ready("web"))
		time.Sleep(time.Hour)
		upgrade := helmRecord(2, "pending-upgrade")
		w.put(upgrade.Secret())
		r := w.wait(t, defaults, shopRelease()).at(1)
		w.holdKind("Deployment")
		w.put(deployment("web"), upgrade.With("deployed").Secret())
		r.at(2).shows("shop", status.InProgress, "deployment/web")
	})
	scenario(t, "a hook that an earlier revision left is not blamed", func(t *testing.T) {
		w := newWorld(ready("web"), edited(job("migrate"), ended(batchv1.JobFailed)))
		time.Sleep(time.Hour)
		upgrade := helmRecord(2, "pending-upgrade")
		upgrade.Hooks = []helmtest.Hook{{Manifest: hookManifest, Phase: "Running", Started: time.Now()}}
		w.put(upgrade.Secret())
		r := w.wait(t, defaults, shopRelease()).at(100)
		w.put(edited(job("migrate"), anotherUID, ended(batchv1.JobFailed)))
		expectText(t, r.ends(resolver.OutcomeFailed, 100).Resources[0].Message, "job/migrate")
	})
	scenario(t, "the crash is told after a rollback that outran the record", func(t *testing.T) {
		upgrade, web := helmRecord(2, "pending-upgrade"), edited(deployment("web"), appliedByHelm)
		w := newWorld(upgrade.Secret())
		pod := edited(w.family(web), crashed(2))
		w.put(pod)
		w.logs[pod.Name+"/app"] = "no database"
		r := w.wait(t, defaults, shopRelease("2")).at(10)
		w.remove(pod)
		r.at(11)
		rollback := helmRecord(3, "pending-rollback")
		rollback.Description = "Rollback to 1"
		w.put(upgrade.With("failed").Secret(), rollback.Secret())
		diagnosis := r.ends(resolver.OutcomeFailed, 11).Resources[0].Diagnosis
		expect(t, "the pod", diagnosis.Pod, pod.Name)
		expect(t, "the log", strings.Join(diagnosis.Logs, "\n"), "no database")
		expectText(t, strings.Join(diagnosis.Details, "\n"), "deployment/web (shop/templates/web.yaml)")
	})
	scenario(t, "a crash that has healed is not", func(t *testing.T) {
		upgrade, web := helmRecord(2, "pending-upgrade"), edited(deployment("web"), appliedByHelm)
		w := newWorld(upgrade.Secret())
		pod := edited(w.family(web), crashed(2))
		w.put(pod)
		r := w.wait(t, defaults, shopRelease()).at(10)
		w.put(edited(pod, running), edited(web, available))
		r.at(20)
		w.put(upgrade.With("failed").Secret())
		expect(t, "the cause", r.ends(resolver.OutcomeFailed, 20).Resources[0].Diagnosis.Cause, "revision 2 failed")
	})
}

func TestHelmRecords(t *testing.T) {
	inConfigMap := func(secret *corev1.Secret) *corev1.ConfigMap {
		data := map[string]string{"release": string(secret.Data["release"])}
		return &corev1.ConfigMap{ObjectMeta: secret.ObjectMeta, Data: data}
	}
	scenario(t, "the driver with the latest record decides", func(t *testing.T) {
		w := newWorld(ready("web"), helmRecord(9, "deployed").Secret())
		time.Sleep(time.Hour)
		w.put(inConfigMap(helmRecord(1, "failed").Secret()))
		w.delay("ConfigMap", 200*time.Millisecond).wait(t, defaults, shopRelease()).ends(resolver.OutcomeFailed, 0)
	})
	scenario(t, "a release is waited for with no right to ConfigMaps", func(t *testing.T) {
		w := newWorld(ready("web")).fail(errRefused, "ConfigMap")
		r := w.wait(t, defaults, shopRelease()).at(60)
		w.put(helmRecord(1, "deployed").Secret())
		r.ends(resolver.OutcomeMet, 60)
	})
	scenario(t, "none is taken to be uninstalled with no right to Secrets", func(t *testing.T) {
		gone := shopRelease()
		gone.Goal.For = []string{"delete"}
		newWorld().fail(errRefused, "Secret").wait(t, defaults, gone).ends(resolver.OutcomeError, 3)
	})
	scenario(t, "a silent watch of the records is no pass", func(t *testing.T) {
		w := newWorld(deployment("web"), helmRecord(1, "deployed").Secret())
		r := w.wait(t, defaults, shopRelease()).at(5)
		w.holdKind("Secret")
		w.put(helmRecord(2, "failed").Secret(), ready("web"))
		r.ends(resolver.OutcomeFailed, 5)
	})
	scenario(t, "a single look", func(t *testing.T) {
		w := newWorld(ready("web"), helmRecord(1, "deployed").Secret())
		results := resolver.New(w, w.mapper(), defaults).FetchAndResolve(t.Context(), []target.ID{shopRelease().ID})
		expect(t, "the status", results[0].Status, status.Current)
	})
	scenario(t, "a commit is no revision", func(t *testing.T) {
		summary := newWorld().wait(t, defaults, shopRelease("0a1b2c3")).ends(resolver.OutcomeError, 0)
		expectText(t, summary.Error.Error(), "not a revision of a Helm release")
	})
}
