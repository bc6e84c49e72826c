package resolver

import (
	"slices"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/pkg/warning"
)

// Cause is the resource beneath a parent that best explains it.
type Cause struct {
	// Path leads from one of the parent's own children down to that resource.
	Path []ResourceIdentifier
}

func newCause(result *evaluate.Result) *Cause {
	if len(result.Path) == 0 {
		return nil
	}
	return &Cause{Path: slices.Clone(result.Path)}
}

// Warning is something that a pass leaves unproved, or that is worth knowing about it.
type Warning struct {
	Code warning.Code
	// About is the resource itself, or one beneath it.
	About   ResourceIdentifier
	Message string
}

// Warnings holds the warnings of a resource. It is a type of its own so that results can be compared.
type Warnings struct {
	Items []Warning
}

// All gives the warnings, and none for nil.
func (w *Warnings) All() []Warning {
	if w == nil {
		return nil
	}
	return w.Items
}

func newWarnings(from []evaluate.Warning) *Warnings {
	if len(from) == 0 {
		return nil
	}
	warnings := &Warnings{Items: make([]Warning, len(from))}
	for i, w := range from {
		warnings.Items[i] = Warning(w)
	}
	return warnings
}
