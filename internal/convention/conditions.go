package convention

import (
	"slices"
	"strings"

	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

// readAbnormal reads the Stalled and Reconciling conditions of kstatus. It does not use kstatus.Compute, which trusts a
// stale condition and refuses a status of an unusual shape.
func (s *subject) readAbnormal() Reading {
	read := func(kind kstatus.ConditionType, state State) Reading {
		if c, ok := s.conditions.find(string(kind)); ok && c.status == isTrue && !s.isStale(c) {
			return Reading{state, string(kind) + " condition", c.String()}
		}
		return Reading{}
	}
	reading := worst(read(kstatus.ConditionStalled, Failed), read(kstatus.ConditionReconciling, Waiting))
	ready, _ := s.conditions.find("Ready")
	if reading.State == Waiting && ready.status == isFalse && !s.isStale(ready) {
		// While a controller retries, Ready has the error and Reconciling only the step.
		reading.Message = ready.String()
	}
	return reading
}

// readReady lets the Ready condition decide, unless another condition about the whole object contradicts it. An old
// version can be ready while the new one is refused.
func (s *subject) readReady(ready condition) Reading {
	if s.isStale(ready) {
		return s.staleCondition(ready)
	}
	result := Reading{Ready, "Ready condition", ready.String()}
	if ready.status != isTrue || isDeniedByReason(ready) {
		result.State = Waiting
	}
	if ready.status == isFalse && isTerminal(ready.reason) {
		result.State = Failed
	}
	for _, c := range s.conditions {
		switch reading := s.readCondition(c); {
		case !isGeneral(c):
		case !s.isStale(c):
			result = worst(result, objection(reading))
		case ready.generation == 0 && reading.State != Unrecognised:
			// The Ready condition has no generation, so this stale condition is the only sign that the status is old.
			result = worst(result, s.staleCondition(c))
		}
	}
	return result
}

// isGeneral tells whether a condition is about the whole object, or about
// applying its spec, and not about one part or feature.
func isGeneral(c condition) bool {
	words := wordsOfName(c.kind)
	switch {
	case len(words) == 0:
		return false
	case isOneOf(words[len(words)-1], "updating", "upgrading"), isOneOf(c.kind, "ScalingUp", "ScalingDown"):
		// Whichever part is changing, the change is not complete.
		return true
	case len(words) > 2:
		return false
	case len(words) == 2:
		isAboutObject := isOneOf(words[0], "reconcile", "reconciliation", "sync", "has", "resource", "rolling", "not")
		isFailedAction := isOneOf(words[0], specActions...) && toneOfWord(words[1]) == bad
		return isAboutObject || isFailedAction || words[1] == "terminal"
	case toneOfWord(words[0]) >= busy:
		return true
	default:
		return isOneOf(words[0],
			"synced", "reconciled", "uptodate", "healthy", "available", "accepted", "valid", "applied")
	}
}

// readConditions reads the conditions of an object that has no Ready condition. The weak reading counts only if nothing
// else in the status is recognised.
func (s *subject) readConditions() (firm, weak Reading) {
	done := slices.ContainsFunc(s.conditions, func(c condition) bool {
		return c.status == isTrue && slices.Contains([]string{"Complete", "Completed", "Succeeded"}, c.kind)
	})
	fresh := slices.ContainsFunc(s.conditions, func(c condition) bool { return c.generation > 0 && !s.isStale(c) })
	for _, c := range s.conditions {
		switch t := toneOfName(c.kind); {
		case s.isStale(c) && (t == good || (!fresh && t != neutral)):
			firm = worst(firm, s.staleCondition(c))
		case s.isStale(c):
			// Controllers often stop updating a condition such as Degraded once the problem is over.
		case done && (c.status == isUnknown || t == alive):
			// A finished task is not running, and has steps that it never needed.
		case t == alive && c.status != isTrue:
			// An object that has scaled to zero is inactive, but healthy.
			weak = worst(weak, s.readCondition(c))
		default:
			firm, weak = worst(firm, s.readCondition(c)), worst(weak, readHint(c))
		}
	}
	return firm, weak
}

func (s *subject) readCondition(c condition) Reading {
	reading := Reading{Convention: "conditions", Message: c.String()}
	switch t := toneOfName(c.kind); {
	case t == bad && c.status == isTrue && (isTerminal(c.kind) || s.hasEnded()),
		c.kind == "Succeeded" && c.status == isFalse && s.hasEnded():
		reading.State = Failed
	case t == bad && c.status == isTrue, t == busy && c.status == isTrue && !isFinishedByReason(c):
		reading.State = Waiting
	case t == bad:
	case t == neutral, t == busy:
		// The type does not say whether the status is good, but the reason may: Progressing=False (DeadlineExceeded).
		hasFailed := toneOfValue(c.reason) == bad &&
			hasWord(c.reason, "error", "failed", "failure", "exceeded", "aborted")
		if hasFailed && c.status != isUnknown && !isInformational(wordsOfName(c.kind)) {
			reading.State = Waiting
		}
	case c.status != isTrue, s.isMidTask(c.kind), isDeniedByReason(c):
		reading.State = Waiting
	case c.kind == "Running" && c.reason == "Running":
		// In the Operator SDK's idiom it is the reconciler that is running.
		if _, isIdiom := s.conditions.find("Successful"); isIdiom {
			reading.State = Waiting
		}
	case t != step:
		reading.State = Ready
	}
	return reading
}

// readHint reads a condition that counts only if nothing else in the status is recognised.
func readHint(c condition) Reading {
	switch t := toneOfName(c.kind); {
	case t == step && c.status == isTrue:
		return Reading{Waiting, "conditions", "so far only " + c.String()}
	case t != neutral:
		return Reading{}
	case toneOfValue(c.reason) >= busy:
		return Reading{Waiting, "conditions", c.String()}
	case c.status != isTrue && isMeantToBeTrue(c.kind) && toneOfValue(c.reason) == neutral:
		return Reading{Waiting, "conditions", c.String()}
	case c.status == isTrue && toneOfValue(c.reason) == good && len(wordsOfName(c.kind)) == 1:
		return Reading{Ready, "conditions", c.String()}
	default:
		return Reading{}
	}
}

// isDeniedByReason tells whether the reason of a true condition says that the work failed or was left undone, as in
// Ready=True (SecretMissing).
func isDeniedByReason(c condition) bool {
	failed := toneOfName(c.reason) == bad && hasWord(c.reason, failureWords...)
	undone := c.reason == "Skipped" || c.reason == "Ignored"
	// A part of the work, such as a test, may be skipped on purpose.
	return failed || (undone && (c.kind == "Ready" || isGeneral(c)))
}

// isTerminal tells whether a condition's type or reason says that the operator will not retry.
func isTerminal(name string) bool {
	return hasWord(name, "terminal") && !hasWord(name, negations...)
}

// isMeantToBeTrue tells whether an unknown condition type, such as Advertised or Routable, is most likely meant to be
// True.
func isMeantToBeTrue(kind string) bool {
	return !isInformational(wordsOfName(kind)) && (strings.HasSuffix(kind, "ed") || strings.HasSuffix(kind, "able"))
}

// isFinishedByReason tells whether a condition such as Progressing stays True after the
// work is done, as a Deployment's does, and says so in its reason.
func isFinishedByReason(c condition) bool {
	return toneOfValue(strings.TrimPrefix(c.reason, "New")) == good && !hasWord(c.reason, "updated")
}
