package cli

import (
	"errors"
	"syscall"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kwait/kwait/pkg/resolver"
)

const (
	exitMet       = 0
	exitFailed    = 1
	exitUsage     = 2
	exitTimeout   = 3
	exitNoVerdict = 4
	// exitSignal has the number of the signal added, as in a shell.
	exitSignal = 128
)

var exitCodes = []struct{ code, meaning, next string }{
	{"0", "Every target met its goal, all at the same moment", "Go on"},
	{"1", "A target failed", "Roll back"},
	{"2", "Bad usage or input, including input with no objects", "Fix the step"},
	{"3", "Time ran out, or --timeout=0 found something not ready", "Look, or wait again"},
	{"4", "No verdict: the cluster could not be reached, or refused access", "Retry"},
	{"130, 143", "SIGINT, SIGTERM; the summary and the reports are still written", ""},
}

var errInputLate = errors.New("time ran out before the input ended; check what writes it, or raise --timeout")

// exitError is an error with its own exit code. An error that describe does not recognise means bad usage or input.
type exitError struct {
	code int
	// cause is nil if the summary has already explained the outcome.
	cause error
}

func (e *exitError) Error() string {
	if e.cause == nil {
		return ""
	}
	return e.cause.Error()
}

func (e *exitError) Unwrap() error { return e.cause }

// refusedError is bad usage or input that only a cluster could show, after the wait had begun in others.
type refusedError struct{ error }

// describe is the one place where errors become exit codes.
func describe(err error) (code int, message string) {
	if err == nil {
		return exitMet, ""
	}
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.code, exit.Error()
	}
	if signalled, ok := errors.AsType[signalError](err); ok {
		return exitSignal + int(signalled.signal), ""
	}
	if errors.Is(err, syscall.EPIPE) { // As in kwait rules | head. A wait ignores a closed pipe.
		return exitSignal + int(syscall.SIGPIPE), ""
	}
	if errors.Is(err, errInputLate) {
		return exitTimeout, err.Error()
	}
	return exitUsage, err.Error()
}

// outcomeError returns nil for a wait that succeeded.
func outcomeError(summary *resolver.Summary) error {
	switch summary.Outcome {
	case resolver.OutcomeMet:
		return nil
	case resolver.OutcomeFailed:
		return &exitError{code: exitFailed}
	case resolver.OutcomeTimeout:
		if errors.Is(summary.Error, errInputLate) {
			return errInputLate
		}
		return &exitError{code: exitTimeout}
	}
	if signalled, ok := errors.AsType[signalError](summary.Error); ok {
		return signalled
	}
	// Only the cluster knows which fields a selector may use, and whether a source reports commits.
	_, isRefused := errors.AsType[refusedError](summary.Error)
	if isRefused || apierrors.IsBadRequest(summary.Error) || errors.Is(summary.Error, resolver.ErrNoCommits) {
		return &exitError{code: exitUsage, cause: summary.Error}
	}
	return &exitError{code: exitNoVerdict, cause: summary.Error}
}
