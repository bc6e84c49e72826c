package helm

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kwait/kwait/internal/helm/helmtest"
	"github.com/kwait/kwait/pkg/target"
)

func follow(t *testing.T, revisions ...string) *Follower {
	t.Helper()
	wanted := target.HelmRelease("shop", "shop")
	wanted.Revisions = revisions
	follower, err := NewFollower(wanted, true)
	if err != nil {
		t.Fatal(err)
	}
	return follower
}

func historyOf(secrets ...*corev1.Secret) History {
	history := History{}
	for _, secret := range secrets {
		stored, _ := StoredIn(secret)
		history[stored.Revision] = stored
	}
	return history
}

// parseHistory takes the form "1:deployed 2:failed". The status rollback is a deployed one.
func parseHistory(text string) History {
	var secrets []*corev1.Secret
	for word := range strings.FieldsSeq(text) {
		number, status, _ := strings.Cut(word, ":")
		record := helmtest.Record{Status: status}
		record.Revision, _ = strconv.Atoi(number)
		if status == "rollback" {
			record.Status, record.Description = "deployed", "Rollback to 1"
		}
		secrets = append(secrets, record.Secret())
	}
	return historyOf(secrets...)
}

func TestWhichRevisionIsFollowed(t *testing.T) {
	for _, test := range []struct{ name, revision, histories, want string }{
		{"the newest", "", "1:deployed 2:pending-upgrade", "2 pending-upgrade"},
		{"a later upgrade", "", "1:deployed | 2:deployed", "2 deployed"},
		{"a rollback from before the wait", "", "2:failed 3:rollback", "3 deployed"},
		{"not a rollback during it", "", "2:deployed | 3:rollback", "2 deployed removed overtaken"},
		{"nor one whose failure a poll missed", "", "2:pending-upgrade | 2:failed 3:rollback", "2 failed overtaken"},
		{"nor one after a failure", "", "2:pending-upgrade | 2:failed | 2:failed 3:deployed", "2 failed overtaken"},
		{"not what was uninstalled before", "", "4:uninstalled", "0"},
		{"but what is installed after that", "", "4:uninstalled | | 5:pending-install", "5 pending-install"},
		{"an install that is undone", "", "1:pending-install | ", "1 pending-install removed"},
		{"a number to come", "3", "1:deployed 2:failed", "3"},
		{"a number that is past", "3", "4:deployed", "3 overtaken"},
		{"a number that is overtaken", "3", "3:deployed | 3:deployed 4:pending-upgrade", "3 deployed overtaken"},
		{"next, after an ended one", "next", "1:deployed 2:failed", "3"},
		{"next, under way", "next", "1:deployed 2:pending-upgrade | 2:deployed", "2 deployed"},
		{"next, not one that a killed Helm left behind", "next", "2:pending-upgrade 3:rollback", "4"},
		{"next, of a new release", "next", " | 1:deployed", "1 deployed"},
		{"next, of one that is installed anew", "next", "7:deployed | 7:uninstalling | | 1:deployed", "1 deployed"},
		{"next, which a poll missed", "next", "1:deployed | 3:rollback", "2 overtaken"},
	} {
		follower := follow(t, strings.Fields(test.revision)...)
		var release *Release
		for history := range strings.SplitSeq(test.histories, "|") {
			var err error
			if release, err = follower.Update(t.Context(), parseHistory(history)); err != nil {
				t.Fatalf("%s: %v", test.name, err)
			}
		}
		got := strconv.Itoa(release.Wanted)
		if release.Ours != nil {
			got += " " + string(release.Ours.Status)
		}
		if release.Removed {
			got += " removed"
		}
		if release.IsOvertaken() {
			got += " overtaken"
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestOnlyTheRecordsThatMatterAreUnpacked(t *testing.T) {
	old := helmtest.Record{Revision: 1, Status: "failed"}.Secret()
	old.Data["release"] = []byte("not a record")
	history := historyOf(old, helmtest.Record{Revision: 2, Status: "deployed"}.Secret())
	if _, err := follow(t).Update(t.Context(), history); err != nil {
		t.Error(err)
	}
	if _, err := follow(t, "1").Update(t.Context(), history); err == nil {
		t.Error("revision 1 was decoded")
	}
}

func TestObjectsAndHooks(t *testing.T) {
	began := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	hook := func(name string) string {
		return "{apiVersion: batch/v1, kind: Job, " +
			"metadata: {name: " + name + ", annotations: {helm.sh/hook: pre-rollback}}}"
	}
	record := helmtest.Record{
		Revision: 1, Status: "failed", Began: began,
		Description: `cannot patch "keys": patch: Invalid value: "{\"data\":{\"password\":\"c2VjcmV0\"}}": not allowed`,
		Manifest: "---\n# Source: shop/templates/a.yaml\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n" +
			"---\n# Source: shop/templates/b.yaml\n" +
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: other}}\n",
		Hooks: []helmtest.Hook{
			{Manifest: hook("never")},
			{Manifest: hook("copied"), Phase: "Succeeded", Started: began.Add(-time.Hour)},
			{Manifest: hook("ran"), Phase: "Failed", Started: began.Add(time.Millisecond)},
		},
	}
	release, err := follow(t).Update(t.Context(), historyOf(record.Secret()))
	if err != nil {
		t.Fatal(err)
	}
	got := []string{release.Ours.Description}
	for _, object := range release.Ours.Objects {
		got = append(got, fmt.Sprint(object.ID, " from ", object.Source))
	}
	for _, hook := range release.Ours.Hooks {
		got = append(got, fmt.Sprint(hook.ID, " from ", hook.Source, " failed: ", hook.Failed))
	}
	want := `cannot patch "keys": patch: Invalid value: "{...}": not allowed
configmap/a in shop from shop/templates/a.yaml
configmap/b in other from shop/templates/b.yaml
job/ran in shop from shop/templates/hook.yaml failed: true`
	if got := strings.Join(got, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAWaitForDeletionLeavesOutHooks(t *testing.T) {
	began := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	record := helmtest.Record{Revision: 1, Status: "deployed", Began: began, Hooks: []helmtest.Hook{
		{Manifest: "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}}", Phase: "Succeeded", Started: began},
	}}
	for _, spelling := range []string{"delete", "Delete"} {
		wanted := target.HelmRelease("shop", "shop")
		wanted.Goal.For = []string{spelling}
		follower, err := NewFollower(wanted, true)
		if err != nil {
			t.Fatal(err)
		}
		release, err := follower.Update(t.Context(), historyOf(record.Secret()))
		if err != nil {
			t.Fatal(err)
		}
		if hooks := release.Ours.Hooks; len(hooks) > 0 {
			t.Errorf("--for=%s has the hook %s, which an uninstall leaves", spelling, hooks[0].ID)
		}
	}
}

func TestBadRecords(t *testing.T) {
	whole := helmtest.Record{Revision: 1, Status: "deployed"}.Secret().Data["release"]
	const object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	withManifest := func(manifest string) []byte {
		return helmtest.Record{Status: "deployed", Manifest: manifest}.Secret().Data["release"]
	}
	for want, packed := range map[string][]byte{
		"illegal base64":        []byte("what is this?"),
		"unexpected EOF":        whole[:len(whole)/8*4],
		"it has no status":      helmtest.Pack([]byte(`{}`)),
		"more than 32 MiB":      helmtest.Pack(bytes.Repeat([]byte(" "), maxUnpackedBytes+1)),
		"more than 5,000 hooks": helmtest.Pack([]byte(`{"hooks": [` + strings.Repeat("{},", maxHooks) + "{}]}")),
		"250,000 values":        withManifest(object + "x: [" + strings.Repeat("a,", 250_000) + "]"),
		"20,000 objects":        withManifest(strings.Repeat("---\n"+object, maxObjects+1)),
		"2,000,000 values":      withManifest(strings.Repeat("---\n"+object+"x: "+strings.Repeat("a,", 240_000)+"\n", 9)),
		"--children=false":      helmtest.Record{Status: "deployed", Manifest: "kind: Pod"}.Secret().Data["release"],
	} {
		secret := helmtest.Record{Revision: 1, Status: "deployed"}.Secret()
		secret.Data["release"] = packed
		_, err := follow(t).Update(t.Context(), historyOf(secret))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), secret.Name) {
			t.Errorf("got %v, want an error that names the Secret and says %q", err, want)
		}
	}
}

func TestARecordSpeaksForItsObjects(t *testing.T) {
	began := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	object := func(name string) string { return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}\n" }
	hook := func(name, phase string, second int) helmtest.Hook {
		return helmtest.Hook{Manifest: object(name), Phase: phase, Started: began.Add(time.Duration(second) * time.Second)}
	}
	record := helmtest.Record{
		Revision: 1, Began: began, Namespace: "apps", Manifest: object("plain") + "---\n" + object("copied"),
		Hooks: []helmtest.Hook{hook("twice", "Succeeded", 3), hook("twice", "Succeeded", 1), hook("copied", "Running", 4)},
	}
	follower := follow(t)
	update := func(status string) *Revision {
		release, err := follower.Update(t.Context(), historyOf(record.With(status).Secret()))
		if err != nil {
			t.Fatal(err)
		}
		return release.Ours
	}
	pending := update("pending-install")
	record.Hooks[2].Phase = "Succeeded"
	deployed := update("deployed")

	for revision, want := range map[*Revision]string{
		pending:  "configmap/plain in apps false, configmap/copied in apps false, configmap/twice in apps 3s, configmap/copied in apps 4s",
		deployed: "configmap/plain in apps true, configmap/copied in apps true, configmap/twice in apps 3s",
	} {
		var got []string
		for _, object := range revision.Objects {
			got = append(got, fmt.Sprint(object.ID, " ", object.Manifest.AppliedByHelm))
		}
		for _, hook := range revision.Hooks {
			got = append(got, fmt.Sprint(hook.ID, " ", hook.Started.Sub(began)))
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", revision, got, want)
		}
	}
}
