package decode

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/revision"
	"github.com/kwait/kwait/internal/usage"
	"github.com/kwait/kwait/pkg/target"
)

// helmPulled starts the note that Helm prints before a chart from an OCI registry.
const helmPulled = "Pulled"

// decoder adds the objects of one document to a batch.
type decoder struct {
	options  *Options
	document document
	batch    *batch
}

// typeMeta is an object's own, or what the items of a typed list inherit.
type typeMeta struct{ apiVersion, kind string }

// ofItems gives what the items of a list of this type inherit.
func (m typeMeta) ofItems() typeMeta {
	if m.kind == "List" {
		return typeMeta{}
	}
	return typeMeta{apiVersion: m.apiVersion, kind: strings.TrimSuffix(m.kind, "List")}
}

func (d decoder) decode(inherited typeMeta) error {
	if len(d.document.items) > 0 {
		return d.decodeList()
	}
	roots, err := d.parse()
	if err != nil {
		return err
	}
	for _, root := range roots {
		if d.isHelmPullNote(root) {
			continue
		}
		if printedByHelm := d.document.renderedFrom != "" && !d.document.stream.Rendered; printedByHelm && !d.options.Whole {
			root.markFinalBlock()
		}
		if err := d.decodeValue(root, inherited); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) isHelmPullNote(root node) bool {
	if !root.has(helmPulled) {
		return false
	}
	for line := range strings.Lines(strings.TrimSpace(string(d.document.text))) {
		if !strings.HasPrefix(line, helmPulled+": ") && !strings.HasPrefix(line, "Digest: ") {
			return false
		}
	}
	return true
}

func (d decoder) errorAt(at node, format string, args ...any) error {
	return errorAt(d.document.at(at.line), format, args...)
}

func (d decoder) decodeValue(value node, inherited typeMeta) error {
	switch {
	case value.isNull():
		return nil
	case value.Kind == yaml.SequenceNode:
		return d.decodeItems(value, inherited)
	case value.Kind != yaml.MappingNode:
		return d.errorAt(value, "this is text, not a Kubernetes object; %s", textAdvice(d.document.text))
	}
	meta, err := d.readTypeMeta(value, inherited)
	if err != nil {
		return err
	}
	if !isList(value, meta.kind) {
		return d.decodeObject(value, meta)
	}
	items, found := value.lookup("items")
	if !found || items.Kind != yaml.SequenceNode && !items.isNull() {
		return d.errorAt(value, "%s has no list of items and no metadata.name; put its objects under items", meta.kind)
	}
	return d.decodeItems(items, meta.ofItems())
}

func (d decoder) decodeItems(items node, inherited typeMeta) error {
	for _, item := range items.items() {
		if err := d.decodeValue(item, inherited); err != nil {
			return err
		}
	}
	return nil
}

// isList tells a list from a custom kind with a name such as AllowList.
func isList(value node, kind string) bool {
	if !strings.HasSuffix(kind, "List") {
		return false
	}
	if kind == "List" || !value.get("metadata").has("name") {
		return true
	}
	return slices.ContainsFunc(value.get("items").items(), func(item node) bool { return item.has("metadata") })
}

// checkRepeats finds two objects run together, of which kubectl keeps the last.
// Other repeated keys are common in charts and do no harm.
func (d decoder) checkRepeats(object node) error {
	if key, repeat := firstRepeat(object, "apiVersion", "kind", "metadata", "items"); key != "" {
		return d.errorAt(repeat,
			"the key %s appears twice in one document; put a line with --- between two objects", key)
	}
	if key, repeat := firstRepeat(object.get("metadata"), "name", "namespace"); key != "" {
		return d.errorAt(repeat, "metadata.%s appears twice, with different values; keep one", key)
	}
	return nil
}

// firstRepeat gives the first of the keys to appear again, or "". A scalar may repeat with the same value.
func firstRepeat(mapping node, keys ...string) (string, node) {
	earlier := map[string]node{}
	for key, field := range mapping.fields() {
		if !slices.Contains(keys, key) {
			continue
		}
		first, repeated := earlier[key]
		if repeated && (!first.isScalar() || !field.isScalar() || first.Value != field.Value) {
			return key, field
		}
		earlier[key] = field
	}
	return "", node{}
}

func (d decoder) readTypeMeta(object node, inherited typeMeta) (typeMeta, error) {
	if err := d.checkRepeats(object); err != nil {
		return typeMeta{}, err
	}
	kind, err := d.identifier(object.get("kind"), "kind")
	if err != nil {
		return typeMeta{}, err
	}
	apiVersion, err := d.identifier(object.get("apiVersion"), "apiVersion")
	if err != nil {
		return typeMeta{}, err
	}
	meta := typeMeta{apiVersion: cmp.Or(apiVersion, inherited.apiVersion), kind: cmp.Or(kind, inherited.kind)}
	switch {
	case meta.kind == "" && strings.Contains(string(d.document.text), "\nREVISION: "):
		return meta, d.errorAt(object,
			"no kind: this is Helm's report on a release, not only its manifests; %s", helmManifest)
	case meta.kind == "":
		return meta, d.errorAt(object,
			"this object has no kind; add one, or leave the file out if it is not a manifest")
	case strings.ContainsFunc(meta.kind, notInKind):
		return meta, d.errorAt(object.get("kind"),
			"kind %+q has a character that no kind may have; write it in ASCII letters and digits, like Deployment",
			meta.kind)
	case strings.HasPrefix(meta.apiVersion, "kustomize.config.k8s.io/"),
		meta.kind == "Kustomization" && meta.apiVersion == "":
		return meta, d.errorAt(object, "this is a kustomization, not a manifest; build its directory %w",
			usage.Error{Command: "with -k", Go: "in Options.Kustomizations"})
	}
	return meta, nil
}

func notInKind(char rune) bool {
	return char > unicode.MaxASCII || !unicode.IsLetter(char) && !unicode.IsDigit(char) && char != '-'
}

// identifier reads a field that identifies an object, and gives "" when it is absent.
func (d decoder) identifier(field node, path string) (string, error) {
	text := field.String()
	// With no quotes, {{ .Name }} is valid YAML: a mapping whose key is a mapping.
	unquotedTemplate := field.Kind == yaml.MappingNode && field.has("")
	switch {
	case unquotedTemplate || strings.Contains(text, "{{") || strings.Contains(text, "$"):
		return "", d.errorAt(field, "%s holds an unrendered template; %s", path, renderFirst)
	case !field.isScalar():
		return "", d.errorAt(field, "%s must be text; check the indentation and the brackets", path)
	case strings.ContainsFunc(text, unicode.IsControl) || strings.TrimSpace(text) != text:
		return "", d.errorAt(field,
			"%s %q has a line break, a control character or a space at one end; remove it", path, text)
	}
	return text, nil
}

func (d decoder) decodeObject(value node, meta typeMeta) error {
	object := Object{Target: target.Target{Source: d.document.at(value.line), Goal: d.options.Goal}}
	d.batch.total++
	if !slices.Contains(d.batch.nonEmpty, d.document.stream) {
		d.batch.nonEmpty = append(d.batch.nonEmpty, d.document.stream)
	}

	metadata := value.get("metadata")
	if d.options.Selector != nil && !d.options.Selector.Matches(labelSet(metadata.get("labels"))) {
		return nil
	}
	if err := d.applyMarkers(&object.Target, metadata); err != nil {
		return err
	}
	if err := d.identify(&object.Target, value, meta); err != nil {
		return err
	}
	events := helmEvents(metadata)
	if object.Skip == "" && isNonDeployHook(events) {
		object.Skip = object.SkipIfAbsent
	}
	object.InstallHook = isInstallOnlyHook(events)
	content := &unstructured.Unstructured{Object: value.object()}
	content.SetAPIVersion(meta.apiVersion)
	content.SetKind(meta.kind)
	object.Manifest = revision.NewManifest(content, d.options.Checks)
	object.Manifest.HelmHook = len(events) > 0
	if d.options.Whole {
		content.SetName(object.ID.Name)
		object.Content = content
	}
	d.batch.objects = append(d.batch.objects, object)
	return nil
}

func labelSet(mapping node) labels.Set {
	set := labels.Set{}
	for key, label := range mapping.fields() {
		set[key] = label.String()
	}
	return set
}

func (d decoder) identify(to *target.Target, object node, meta typeMeta) error {
	if meta.apiVersion == "" {
		return d.errorAt(object, "%s has no apiVersion; add one, such as v1 or apps/v1", meta.kind)
	}
	version, err := schema.ParseGroupVersion(meta.apiVersion)
	if err != nil || version.Version == "" {
		return d.errorAt(object.get("apiVersion"),
			"apiVersion %q is not of the form group/version; write it like apps/v1", meta.apiVersion)
	}
	to.ID.GroupKind, to.Version = schema.GroupKind{Group: version.Group, Kind: meta.kind}, version.Version

	metadata := object.get("metadata")
	namespace, namespaceError := d.pathSegment(metadata.get("namespace"), "metadata.namespace")
	name, nameError := d.pathSegment(metadata.get("name"), "metadata.name")
	to.ID.Namespace, to.ID.Name = cmp.Or(namespace, d.options.Namespace), name
	if to.Skip == "" && name == "" && d.options.Skip != nil {
		to.Skip = d.options.Skip(to.ID)
	}
	if to.Skip != "" {
		return nil // What is never looked up needs no usable name.
	}
	if err := cmp.Or(nameError, namespaceError); err != nil {
		return err
	}
	if name != "" {
		return nil
	}

	generated := metadata.get("generateName")
	switch {
	case generated.isNull():
		return d.errorAt(object, "%s has no metadata.name; add one", meta.kind)
	case to.SkipIfAbsent != "":
		to.Skip = "a hook with a generated name, " + generated.String() + "*"
		return nil
	default:
		return d.errorAt(generated, "%s has only generateName, so its name is not known; %w", meta.kind, usage.Error{
			Command: "use kubectl create -f FILE -o yaml | kwait -f -, or --skip " + strings.ToLower(meta.kind),
			Go:      "create it, and pass the result to FromObjects",
		})
	}
}

func (d decoder) pathSegment(field node, path string) (string, error) {
	text, err := d.identifier(field, path)
	if err == nil && (strings.ContainsAny(text, "/%") || text == "." || text == "..") {
		return "", d.errorAt(field, "%s %q is not a name that Kubernetes allows; remove any / and %%", path, text)
	}
	return text, err
}
