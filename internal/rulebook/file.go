package rulebook

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/textfile"
)

const (
	maxFileSize = 1 << 20
	// maxEntries bounds the work that YAML aliases can multiply.
	maxEntries = 5000
)

// parser reads one rule file.
type parser struct {
	name, text string
	// project is set for a file of the catalogue, whose expressions are not compiled until they are used.
	project string
	index   index
	rules   []*Rule

	sawRules bool
	entries  int
	// lines is text, split on first use.
	lines []string
	// compiled lets the aliases of an expression share one compilation.
	compiled map[[2]string]*Expression
}

func readText(r io.Reader) (string, error) {
	content, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), maxFileSize+1))
	if err != nil {
		return "", err
	}
	if len(content) > maxFileSize {
		return "", errors.New("a rule file may hold at most 1 MiB; " +
			"give only the rules, or split them over several files")
	}
	return string(content), nil
}

func (p *parser) parse() error {
	decoder := yaml.NewDecoder(strings.NewReader(p.text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return p.syntaxError(err)
		}
		if err := p.document(document.Content[0], true); err != nil {
			return err
		}
	}
	if !p.sawRules {
		return fmt.Errorf("%s: no rules here; give a list of rules, "+
			"or a Flux Kustomization or HelmRelease that has spec.healthCheckExprs", p.name)
	}
	return nil
}

// document takes a list of rules, one rule, or an object that may hold rules.
func (p *parser) document(node *yaml.Node, topLevel bool) error {
	node = resolve(node)
	if isNull(node) {
		return nil
	}
	if node.Kind == yaml.SequenceNode {
		return p.list(node)
	}
	fields, err := p.mapping(node, "a list of rules")
	if err != nil {
		return err
	}
	switch {
	case fields.hasAny(keyCurrent, keyFailed, keyInProgress, keyNoStatus):
		return p.rule(node)
	case fields.hasAny("items") && topLevel:
		for _, item := range fields.get("items").Content {
			if err := p.document(item, false); err != nil {
				return err
			}
		}
		return nil
	case fields.hasAny(keyFluxRules):
		return p.list(fields.get(keyFluxRules))
	case fields.hasAny("spec"):
		return p.spec(fields.get("spec"))
	case fields.hasAny("metadata"):
		// Flux objects share their files with Namespaces, Secrets and the like.
		return nil
	default:
		return p.rule(node)
	}
}

func (p *parser) spec(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	fields, err := p.mapping(node, "a spec")
	if err != nil {
		return err
	}
	if fields.hasAny(keyFluxRules) {
		return p.list(fields.get(keyFluxRules))
	}
	for _, key := range fields.names() {
		if meant := text.Closest([]string{keyFluxRules}, key); meant != "" {
			return p.errorAt(fields.key(key), "unknown key %q; %s", key, text.DidYouMean(meant))
		}
	}
	return nil
}

func (p *parser) list(node *yaml.Node) error {
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		return p.errorAt(node, `expected a list of rules; start each rule with "- "`)
	}
	p.sawRules = true
	for _, item := range node.Content {
		if err := p.rule(resolve(item)); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) count(node *yaml.Node) error {
	if p.entries++; p.entries > maxEntries {
		return p.errorAt(node, "a rule file may hold at most %d rules, kinds and objects; split it", maxEntries)
	}
	return nil
}

func (p *parser) errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d:%d: %s", p.name, node.Line, node.Column, fmt.Sprintf(format, args...))
}
