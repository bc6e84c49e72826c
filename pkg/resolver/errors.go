package resolver

import (
	"fmt"

	"github.com/kwait/kwait/internal/cluster"
	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/pkg/status"
)

// ErrNoCommits is in the error of a wait for a commit on an object that reports none.
var ErrNoCommits = evaluate.ErrNoCommits

// ErrForbidden is in the error of a wait, or of a result, that lacks the right to read a target.
var ErrForbidden = cluster.ErrForbidden

// Err gives nil if the wait succeeded, and otherwise a [*WaitError].
func (s *Summary) Err() error {
	if s.Outcome == OutcomeMet {
		return nil
	}
	return &WaitError{Summary: s}
}

// WaitError is a wait that did not succeed.
type WaitError struct {
	Summary *Summary
}

// Error names the resource that matters most, and its cause.
func (e *WaitError) Error() string {
	if e.Summary.Outcome == OutcomeError {
		return fmt.Sprintf("no verdict: %v", e.Summary.Error)
	}
	var worst *ResourceResult
	others := -1
	for i := range e.Summary.Resources {
		result := &e.Summary.Resources[i]
		if result.Status == status.Current {
			continue
		}
		if others++; worst == nil || result.Status == status.Failed && worst.Status != status.Failed {
			worst = result
		}
	}
	text := string(e.Summary.Outcome)
	if worst == nil {
		return text
	}
	cause := worst.Message
	if worst.Diagnosis != nil {
		cause = worst.Diagnosis.Cause
	}
	text += fmt.Sprintf(": %s: %s", worst.ResourceIdentifier, cause)
	if others > 0 {
		text += fmt.Sprintf(" (and %d more)", others)
	}
	return text
}

// Unwrap gives the error that ended the wait, and those of its resources.
func (e *WaitError) Unwrap() []error {
	var causes []error
	if e.Summary.Error != nil {
		causes = append(causes, e.Summary.Error)
	}
	for i := range e.Summary.Resources {
		if err := e.Summary.Resources[i].Error; err != nil {
			causes = append(causes, err)
		}
	}
	return causes
}
