package manifests

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

// An object is the text of a valid manifest, spelt awkwardly. The generator does not know what the spellings mean: the
// tool that applies them decides that.
type object struct {
	version, kind, name, text string
	// change is a JSON patch of one identifying field. It is empty for a kind that has none, or cannot change it.
	change string
}

type generator struct {
	*rand.Rand
	// repeatsVariables is off for server-side apply, which refuses a name that comes twice.
	repeatsVariables bool
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) maybe(text string) string { return g.pick("", text) }

// indent puts lines beneath a key.
func indent(lines string) string {
	return "  " + strings.ReplaceAll(strings.TrimSuffix(lines, "\n"), "\n", "\n  ") + "\n"
}

// item makes lines an item of a list.
func item(lines string) string { return "- " + indent(lines)[2:] }

// shuffled joins fields in a random order, so that any of them may end the document.
func (g generator) shuffled(fields ...string) string {
	g.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	return strings.Join(fields, "")
}

// text gives a string value with its line break, to follow "key: " or "- ". It has no U+0085, which server-side apply
// turns into a space.
func (g generator) text() string {
	if g.IntN(2) == 0 {
		return g.pick(`plain`, `two words # note`, `"007"`, `'it''s'`, `"yes"`, `"1.10"`, `""`, `"null"`, `!!str 1e3`,
			`2026-01-02`, `2026-01-02T03:04:05+01:00`, `12:30`, `1.2.3`, `0.5Gi`, `10m`, `a#b`, `a:b`, `=`, `<b>&</b>`,
			`" padded "`, `"tab\tand\nbreak"`, `"\u00e9\U0001F600\e\_"`, "caf\u00e9 \u65e5\u672c", `!!binary aGk=`,
			`!!binary /w==`, `$(OTHER)`, `run ${HOME} now`, "folded\n  plain", "'folded\n\n  quoted'", "\"joined\\\n  line\"",
			strings.Repeat("long ", 30)+"end") + "\n"
	}
	block := g.pick("|", ">") + g.pick("", "-", "+") + g.maybe("2") + g.maybe(" # note") + "\n  first\n"
	for range g.IntN(4) {
		block += g.pick("  next", "    deeper", "", "  # no comment", "  ---", "  key: value", "  space ", "  tab\t", "  ",
			"     ", "  "+strings.Repeat("x", 100)) + "\n"
	}
	return block
}

// entries gives a mapping of strings. No two of its keys are the same once they are resolved.
func (g generator) entries() string {
	var entries []string
	for _, spellings := range [][]string{
		{"1.10", "1.1", `"1.10"`}, {"on", "y", "True", `"on"`}, {"No", "off"}, {"0x1F", "0o17", "010", "1_000", "+7"},
		{"1e2", "2.50", "3.14159265358979", "089"}, {"site.conf", "2026-01-02", "a.b-c_d"},
	} {
		entries = append(entries, g.maybe(g.pick(spellings...)+": "+g.text()))
	}
	return g.shuffled(append(entries, "twice: "+g.text(), g.maybe("twice: "+g.text()),
		g.maybe("<<: {twice: merged, base: a}\n"), g.maybe("<<: [{base: b}, {base: c, more: d}]\n"))...)
}

func (g generator) quantity() string {
	return g.pick("1", "0.5", ".25", "1.0", "1e3", "1e-7", `"2"`, "100m", "1500u", "0.0001", "1.0004", "1024Mi", "0.1Gi",
		"1.00001Ki", "1000k", "12E2", "0x10", `"+1"`, `" 1Gi"`, "0")
}

func (g generator) boolean() string {
	return g.pick("true", "yes", "On", "Y", "false", "no", "OFF", "n", "~")
}

func (g generator) container() string {
	env := item("name: FIRST\n"+g.pick("value: "+g.text(), "", "value:\n")) + g.maybe(item("name: POD\n"+
		`valueFrom: {fieldRef: {fieldPath: metadata.name, apiVersion: ""}}`)) + g.maybe(item("name: CPU\n"+
		"valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: "+g.pick("1", "0.001", `"0"`)+"}}"))
	if g.repeatsVariables {
		env += g.maybe(item("name: FIRST\nvalue: "+g.text())) + g.maybe("- {name: LAST, value: overridden}\n")
	}
	return g.shuffled("name: app\n",
		"image: "+g.pick("app", "app:1", `"example.test:5000/a/app:1.10"`, ">-\n  app:2")+"\n",
		"env:\n"+env+"- {name: LAST, value: ours}\n",
		"args:\n- "+g.text()+g.maybe("- "+g.text()),
		g.maybe("command: "+g.pick("[]", "~", `[sh, "-c",]`, `[""]`)+"\n"),
		g.maybe("resources: {requests: &amounts {cpu: "+g.quantity()+", memory: "+g.quantity()+"}, limits: *amounts}\n"),
		g.maybe("ports: [{containerPort: "+g.pick("80", "0x50", "8e1", "8_0")+`, protocol: "", hostPort: 0}]`+"\n"),
		g.maybe("readinessProbe: {httpGet: {port: 80, path: '', scheme: ''}, periodSeconds: 0, timeoutSeconds: 2.0}\n"),
		g.maybe("securityContext: {runAsUser: 0, readOnlyRootFilesystem: "+g.boolean()+", capabilities: {drop: []}}\n"),
		g.maybe("imagePullPolicy: "+g.pick(`""`, "", "Always")+"\n"), g.maybe("tty: "+g.boolean()+"\n"))
}

// template gives a pod template that no node runs.
func (g generator) template(restartPolicy string) string {
	return "template:\n" + indent(g.shuffled(
		"metadata:\n"+indent("labels: {app: web}\n"+g.maybe("creationTimestamp: null\n")+"annotations:\n"+indent(g.entries())),
		"spec:\n"+indent(g.shuffled("containers:\n"+item(g.container()),
			"restartPolicy: "+restartPolicy+"\n", "nodeSelector: {no-such-node: \"\"}\n",
			g.maybe("serviceAccount: old\n"), g.maybe("serviceAccountName: "+g.pick("new", `""`, "")+"\n"),
			g.maybe("terminationGracePeriodSeconds: 0\n"), g.maybe("tolerations: [{operator: Exists}, {key: a, effect: ''}]\n"),
			g.maybe("affinity: {}\nimagePullSecrets: []\nsecurityContext:\n"),
			g.maybe("volumes:\n- {name: a, configMap: {name: a, defaultMode: "+g.pick("0644", "0o400", "420")+"}}\n"+
				"- {name: b, emptyDir: {medium: '', sizeLimit: "+g.quantity()+"}}\n- {name: c}\n")))))
}

func (g generator) podChange(spec string) string {
	container := spec + "/template/spec/containers/0/"
	return g.pick(
		`{"op": "replace", "path": "`+container+`image", "value": "app:changed"}`,
		`{"op": "add", "path": "`+container+`args/0", "value": "changed"}`,
		`{"op": "replace", "path": "`+container+`env", "value": [{"name": "LAST", "value": "changed"}]}`,
		`{"op": "add", "path": "`+container+`env/-", "value": {"name": "LAST", "value": "changed"}}`)
}

func (g generator) object(name string) object {
	const selector = "selector: {matchLabels: {app: web}}\n"
	o := object{name: name, version: "v1", kind: g.pick("ConfigMap", "ConfigMap", "Deployment", "Deployment", "StatefulSet",
		"DaemonSet", "CronJob", "Service", "LimitRange", "Role", "Widget")}
	var body string
	spec := func(fields ...string) string { return "spec:\n" + indent(g.shuffled(fields...)) }
	switch o.kind {
	case "ConfigMap":
		body = g.shuffled("data:\n"+indent(g.entries()), g.maybe("binaryData:\n  bytes: |\n    YWJj\n    ZGVm\n"))
		o.change = `{"op": "replace", "path": "/data/twice", "value": "changed"}`
	case "Deployment":
		o.version, o.change = "apps/v1", g.podChange("/spec")
		body = spec(selector, "replicas: 0\n", g.template("Always"), g.maybe("strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}}\n"))
	case "StatefulSet":
		o.version, o.change = "apps/v1", g.podChange("/spec")
		body = spec(selector, "replicas: 0\n", "serviceName: db\n", g.template("Always"), "volumeClaimTemplates:\n"+item(
			g.maybe("apiVersion: v1\nkind: PersistentVolumeClaim\n")+g.maybe("status: {}\n")+"metadata: {name: data}\n"+
				"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "+g.pick("1Gi", "1.1Gi", "1e9", "1.00001Ki")+"}}}\n"))
	case "DaemonSet":
		o.version, o.change = "apps/v1", g.podChange("/spec")
		body = spec(selector, g.template("Always"))
	case "CronJob":
		o.version, o.change = "batch/v1", g.podChange("/spec/jobTemplate/spec")
		body = spec("schedule: 0 3 * * *\n", "suspend: yes\n", "jobTemplate:\n"+indent(spec(g.template("Never"))))
	case "Service":
		body = spec("ports: [{name: a, port: 53, protocol: UDP, targetPort: 0}, {name: b, port: 0x35, nodePort: null}]\n",
			g.maybe("clusterIP: "+g.pick("None", `""`)+"\n"), g.maybe("type: ''\n"),
			g.maybe("sessionAffinity: None\nsessionAffinityConfig: {clientIP: {timeoutSeconds: 10800}}\n"))
	case "LimitRange":
		body = spec("limits: [{type: PersistentVolumeClaim, min: {storage: " + g.quantity() + "}}]\n")
	case "Role":
		o.version = "rbac.authorization.k8s.io/v1"
		body = "rules:\n- {apiGroups: [''], resources: &all [pods, secrets], verbs: [get, get]}\n- {apiGroups: ['*'], resources: *all, verbs: [list]}\n"
	case "Widget":
		o.version = "manifests.example.com/v1"
		body = spec("entries:\n"+indent(g.entries()), "flag: "+g.boolean()+"\n", "amount: "+g.quantity()+"\n",
			"numbers: [1.0, -0.0, 1e21, 9007199254740993, 18446744073709551615, 0b11, 0.1, [~, {}], {a: []}]\n")
	}
	o.text = g.shuffled("apiVersion: "+o.version+"\n", "kind: "+o.kind+"\n", body,
		"metadata:\n"+indent("name: "+name+"\n"+g.maybe("annotations:\n"+indent(g.entries()))))
	return o
}

// file gives the objects as one file, in one of the forms in which people save them.
func (g generator) file(objects []object) string {
	var text string
	asList, asJSON := g.IntN(6) == 0, g.IntN(8) == 0
	for i, o := range objects {
		switch {
		case asList:
			text += item(o.text)
		case asJSON:
			converted, _ := yaml.YAMLToJSON([]byte(o.text)) // The tool that applies it reports an empty one.
			return string(converted) + "\n---\n" + g.file(objects[i+1:])
		case i == 0:
			text += g.maybe("# note\n") + g.maybe("---\n") + o.text
		default:
			text += g.pick("---\n", "\n\n---\n", "--- # note\n", "---\n---\n", "# note\n---\n") + o.text
		}
	}
	if asList && text != "" {
		text = "apiVersion: v1\nkind: List\nitems:\n" + text
	}
	return text
}

// files gives the files by name, and the objects in them.
func (g generator) files(count int) (map[string]string, []object) {
	files := map[string]string{}
	var objects []object
	for len(objects) < count {
		first := len(objects)
		for range 1 + g.IntN(3) {
			objects = append(objects, g.object("o"+strconv.Itoa(len(objects))))
		}
		text := g.file(objects[first:])
		text = g.pick(text, strings.TrimSuffix(text, "\n"), text+"\n\n")
		if g.IntN(4) == 0 {
			text = g.maybe("\ufeff") + strings.ReplaceAll(text, "\n", "\r\n")
		}
		files[fmt.Sprintf("%03d.yaml", first)] = text
	}
	return files, objects
}
