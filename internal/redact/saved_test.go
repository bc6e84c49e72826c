package redact

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func parse(t testing.TB, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	must(t, yaml.Unmarshal([]byte(text), &object.Object))
	return object
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Each case has the word SECRET where it must go, and KEPT where it must stay.
func TestMask(t *testing.T) {
	for name, text := range map[string]string{
		"a Secret": `{kind: Secret, data: {a: SECRET}, stringData: {a: SECRET}, metadata: {name: KEPT,
  annotations: {kubectl.kubernetes.io/last-applied-configuration: SECRET, kapp.k14s.io/original: SECRET, a: KEPT}}}`,
		"a ConfigMap":        `{kind: ConfigMap, metadata: {name: KEPT}, data: {values.yaml: SECRET}, binaryData: {a: SECRET}}`,
		"a Secret within":    `{spec: {objects: [{kind: Secret, type: KEPT, stringData: {a: SECRET}}]}}`,
		"env at any depth":   `{spec: {a: [{b: {env: [{name: KEPT, value: SECRET}, {valueFrom: {secretKeyRef: {key: KEPT}}}]}}]}}`,
		"env in other forms": `{spec: {envVars: {KEPT: SECRET}, extraEnv: [KEPT=SECRET], environment: KEPT, envoy: {a: KEPT}}}`,
		"copies":             `{metadata: {annotations: {a: '{"env": "SECRET"}', checksum/keys: SECRET, kwait/for: 'jsonpath={.KEPT}'}}}`,
		"a HelmRelease":      `{spec: {values: {db: {password: SECRET}}, valuesFrom: [{kind: Secret, name: KEPT}]}}`,
		"an Application":     `{status: {history: [{source: {helm: {values: SECRET, valuesObject: {a: SECRET}, parameters: [{name: KEPT, value: SECRET}]}}}]}}`,
		"a Kustomization":    `{spec: {path: KEPT, postBuild: {substitute: {a: SECRET}}, patches: [{patch: SECRET}]}}`,
		"URLs":               `{metadata: {annotations: {a: 'https://KEPT:SECRET@KEPT'}}, spec: {url: 'amqp://KEPT:SECRET@KEPT/?token=SECRET'}}`,
		"arguments": `{args: [--KEPT-token=a SECRET, --password, a SECRET, --user, KEPT, --set, KEPT=SECRET, --token-file=KEPT],
  command: [sh, -c, 'PGPASSWORD=SECRET KEPT --api-key SECRET']}`,
		"named fields":         `{metadata: {annotations: {a/api-key: SECRET}}, spec: {adminPassword: SECRET, secretName: KEPT}}`,
		"a quoted patch":       `{status: {conditions: [{message: 'KEPT "map[data:map[a:SECRET]]": KEPT'}]}}`,
		"any text of a status": `{status: {lastAttempt: 'KEPT {"data":{"a":"SECRET"}}', operation: {manifests: ['a: SECRET']}}}`,
		"selectors":            `{spec: {selector: {matchLabels: {set: KEPT}, matchExpressions: [{key: a, values: [KEPT]}]}}}`,
		"a template, as Go":    `{message: 'Invalid value: Env:[]core.EnvVar{core.EnvVar{Name:"A", Value:"a SECRET", ValueFrom:nil}}: KEPT'}`,
		"a template, as JSON":  `{spec: 'with patch "{\"env\":[{\"name\":\"KEPT\",\"value\":\"a\\nSECRET\"}]}": KEPT'}`,
	} {
		t.Run(name, func(t *testing.T) {
			object := parse(t, text)
			Masker{}.Mask(object)
			masked, err := json.Marshal(object.Object)
			must(t, err)
			if got := string(masked); strings.Contains(got, "SECRET") || strings.Count(got, "KEPT") != strings.Count(text, "KEPT") {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestMaskKeepsTemplatesComparable(t *testing.T) {
	masks := Masker{}
	masked := func(m Masker, value string) *unstructured.Unstructured {
		object := parse(t, `{spec: {template: {spec: {containers: [{args: [--token=`+value+`], env: [{name: PIN, value: "`+value+`"}]}]}}}}`)
		m.Mask(object)
		return object
	}
	deployment, oldSet, newSet := masked(masks, "1234"), masked(masks, "1233"), masked(masks, "1234")
	if !reflect.DeepEqual(deployment, newSet) || reflect.DeepEqual(deployment, oldSet) {
		t.Errorf("the Deployment has %v, its new ReplicaSet %v and its old one %v", deployment, newSet, oldSet)
	}
	if other := masked(Masker{}, "9999"); !reflect.DeepEqual(deployment, other) {
		t.Errorf("the mask depends on the value: %v and %v", deployment, other)
	}
}

func TestCredentialsKeepsJSONValid(t *testing.T) {
	line, err := json.Marshal(map[string]string{"message": `{"name":"A","value":"SECRET\\"} and Name:"B", Value:"SECRET"`})
	must(t, err)
	if got := Credentials(string(line)); strings.Contains(got, "SECRET") || !json.Valid([]byte(got)) {
		t.Errorf("got %s", got)
	}
}
