package changes

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/kwait/kwait/pkg/target"
)

const before = `
metadata: {annotations: {checksum/config: a}, labels: {app: web, pod-template-hash: a}}
spec:
  containers:
  - {name: agent, image: "agent:1"}
  - name: app
    image: shop/web:1.8
    args: [serve, --token=hunter2, --pool, "5", -phunter2]
    env: [{name: DATABASE_URL, value: "postgres://u:hunter2@db"}, {name: LEVEL, value: hunter2}]
    resources: {limits: {memory: 1Gi, cpu: "1"}}
    readinessProbe: {httpGet: {path: "/healthz?key=hunter2", port: 80}}
    livenessProbe: {exec: {command: [check, hunter2]}, timeoutSeconds: 5}`

const after = `
metadata: {annotations: {checksum/config: b}, labels: {app: shop, pod-template-hash: b}}
spec:
  serviceAccountName: other
  containers:
  - {name: agent, image: "other/agent:1"}
  - name: app
    image: shop/web:1.9
    args: [serve, --token=hunter3, --pool, "5", -phunter3, --verbose]
    env: [{name: LEVEL, value: hunter3}]
    resources: {limits: {memory: 128Mi, cpu: 1000m}}
    readinessProbe: {httpGet: {path: /ready, port: 80}}
    livenessProbe: {exec: {command: [check, hunter3]}, timeoutSeconds: 1}`

func templateOf(t *testing.T, source string) (template corev1.PodTemplateSpec) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(source), &template); err != nil {
		t.Fatal(err)
	}
	return template
}

func TestOfTemplates(t *testing.T) {
	was, is := templateOf(t, before), templateOf(t, after)
	got := strings.ReplaceAll(strings.Join(ofTemplates(&was, &is, "app"), "\n"), "container app: ", "")
	want := `image shop/web:1.8 → 1.9
env DATABASE_URL removed
env LEVEL changed
argument --pool changed
argument --token changed
argument --verbose added
memory limit 1Gi → 128Mi
readiness probe GET :80/healthz → GET :80/ready
liveness probe timeoutSeconds 5 → 1
container agent: image agent:1 → other/agent:1
serviceAccountName added
pod annotation checksum/config changed
pod label app changed`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if same := ofTemplates(&was, &was, ""); len(same) > 0 {
		t.Errorf("a template differs from itself in %q", same)
	}
}

func TestOfWorkload(t *testing.T) {
	now := time.Now()
	revision := func(number int64, source string, age time.Duration, isServing bool) Revision {
		return Revision{number, templateOf(t, source), metav1.NewTime(now.Add(-age)), isServing}
	}
	id := target.ID{GroupKind: schema.GroupKind{Kind: "Deployment"}, Namespace: "shop", Name: "web"}
	for _, test := range []struct {
		name      string
		revisions []Revision
		want      string
	}{
		{"a first install", []Revision{revision(1, after, 0, false)}, ""},
		{
			"the revision that still serves is the one to go back to",
			[]Revision{revision(1, before, time.Hour, true), revision(3, after, 0, false), revision(2, after, time.Minute, false)},
			"revision 1: 8 and 5 more: kubectl rollout undo deployment/web --to-revision=1 -n shop",
		},
		{
			"an old revision is not this release's change",
			[]Revision{revision(1, before, 2*time.Hour, false), revision(2, after, time.Hour, false)}, "revision 2: 0 and 0 more: ",
		},
	} {
		var got string
		if c := OfWorkload(id, test.revisions, "app", now.Add(-5*time.Minute)); c != nil {
			got = fmt.Sprintf("%s: %d and %d more: %s", c.Since, len(c.Items), c.More, c.Command)
		}
		if got != test.want {
			t.Errorf("%s: got %q; want %q", test.name, got, test.want)
		}
	}
}
