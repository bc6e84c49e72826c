package convention

import (
	"slices"
	"strings"
	"unicode"
)

// tone is what a word says about an object. A greater tone is worse news.
type tone int

const (
	neutral tone = iota
	// good is a state to stay in.
	good
	// alive is good for a service, but only the middle of a task.
	alive
	// step is a milestone on the way, which does not prove that the object will be ready.
	step
	// busy is a state of being in progress, or paused.
	busy
	bad
)

var tones = func() map[string]tone {
	all := map[string]tone{}
	for t, list := range map[tone]string{
		good: `ready available healthy succeeded succeed successful successfully success complete completed done
			finished reconciled synced synchronized insync uptodate current established accepted programmed
			deployed installed applied provisioned bound attached connected configured issued published exported
			imported enforced compliant online operational stable ok green normal pass passed live exists
			resolved registered admitted valid promoted reachable allocated populated uploaded synchronised
			updated upgraded restored`,
		alive: `running active serving started listening watching streaming`,
		step: `initialized initialised created scheduled validated submitted approved launched bootstrapped
			assigned released`,
		busy: `pending progressing inprogress reconciling creating updating upgrading deploying installing
			provisioning initializing initialising starting restarting waiting wait scaling resizing migrating
			restoring recovering configuring applying syncing processing building preparing bootstrapping
			rolling queued new init initial unknown deleting terminating stopping paused suspended stopped
			disabled yellow warn warning outofsync outdated outofdate drifted throttled retrying hibernated
			actionrequired`,
		bad: `failed failure failures fail failing error errors errored err degraded invalid rejected denied
			refused stalled stuck blocked broken crashed crash backoff timeout timedout expired aborted
			cancelled canceled terminated lost missing offline down red critical fatal faulted conflict
			conflicted misconfigured inactive incomplete disconnected noncompliant unreachable unschedulable
			rolledback rollback terminal exceeded exception evicted killed notfound forbidden unsupported
			unauthorized revoked abnormal unrecoverable orphan orphaned conflicting`,
	} {
		for word := range strings.FieldsSeq(list) {
			all[word] = t
		}
	}
	return all
}()

var (
	negations = []string{"not", "no", "non", "partially", "partial", "cannot", "without"}
	// The words after a preposition are not the present state, as in WaitingForReady or RecoveredFromError.
	prepositions = []string{"for", "to", "until", "from", "after"}
	// specActions are what an operator does with a spec. If one of them fails, the whole object is affected.
	specActions = []string{
		"reconcile", "reconciliation", "sync", "apply", "update", "upgrade", "install", "deploy", "deployment",
		"rollout", "validation", "spec", "config", "configuration",
	}
	// failureWords are the bad words that mean a failure even in the reason of a true condition.
	failureWords = []string{
		"error", "errors", "failed", "failure", "missing", "notfound", "invalid", "denied", "rejected",
	}
	// startupWords name the phases before an object first works.
	startupWords = []string{"initializing", "initialising", "creating", "pending", "starting", "provisioning"}
	// endings say that an activity is over, as in ProvisioningSucceeded.
	endings = []string{"succeeded", "successful", "complete", "completed", "done", "finished"}
	// activities name a phase of work without an "-ing".
	activities = []string{
		"initialization", "initialisation", "creation", "installation", "setup", "bootstrap", "upgrade", "update",
		"restart", "recovery", "failover", "switchover", "maintenance",
	}
)

// split cuts CamelCase, snake_case or prose into lower-case words, and joins
// those that the vocabulary knows as one, such as "up to date".
func split(phrase string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(phrase, func(r rune) bool { return !unicode.IsLetter(r) }) {
		runes, start := []rune(field), 0
		for i := 1; i < len(runes); i++ {
			besideLower := unicode.IsLower(runes[i-1]) || (i+1 < len(runes) && unicode.IsLower(runes[i+1]))
			if unicode.IsUpper(runes[i]) && besideLower {
				words = append(words, strings.ToLower(string(runes[start:i])))
				start = i
			}
		}
		words = append(words, strings.ToLower(string(runes[start:])))
	}
	var joined []string
	for len(words) > 0 {
		length := min(3, len(words))
		for length > 1 && toneOfWord(strings.Join(words[:length], "")) == neutral {
			length--
		}
		joined, words = append(joined, strings.Join(words[:length], "")), words[length:]
	}
	return joined
}

func toneOfWord(word string) tone {
	if t, ok := tones[word]; ok {
		return t
	}
	for _, prefix := range []string{"un", "not"} {
		if rest, ok := strings.CutPrefix(word, prefix); ok && tones[rest] != neutral && tones[rest] < busy {
			return bad
		}
	}
	return neutral
}

// tonesOf gives the tone of each word that has one, with negations applied.
func tonesOf(words []string) []tone {
	var found []tone
	negated := false
	for _, word := range words {
		t := toneOfWord(word)
		switch {
		case slices.Contains(prepositions, word):
			return found
		case slices.Contains(negations, word):
			negated = true
		case t == neutral:
		case !negated:
			found = append(found, t)
		case t < busy || strings.HasPrefix(words[0], "partial"):
			found, negated = append(found, bad), false
		default:
			// The absence of trouble is no proof of success.
			found, negated = append(found, step), false
		}
	}
	if negated && words[len(words)-1] == "partial" {
		found = append(found, bad)
	}
	return found
}

// toneOfName gives the tone of a condition's type. Its last word decides, so FailureDomainsReady is good.
func toneOfName(name string) tone {
	words := wordsOfName(name)
	found := tonesOf(words)
	if len(found) == 0 || isInformational(words) {
		return neutral
	}
	result := found[len(found)-1]
	endsNeutral := toneOfWord(words[len(words)-1]) == neutral
	if result < busy && endsNeutral && !isOneOf(words[0], "valid", "ready", "resolved") {
		// The good word only qualifies another, as in LiveMigratable.
		return neutral
	}
	return result
}

// wordsOfName splits a condition's type into words, without a prefix such as "example.com/".
func wordsOfName(name string) []string {
	return split(name[strings.LastIndexAny(name, "/.")+1:])
}

// isInformational tells whether a condition never decides, whatever its status, such as UpgradeAvailable or
// MonitoringEnabled.
func isInformational(words []string) bool {
	if len(words) == 0 {
		return false
	}
	switch words[len(words)-1] {
	case "enabled", "disabled", "allowed", "supported", "limited", "mode", "warning", "warnings", "drifted":
		return true
	case "available":
		return len(words) > 1 && isOneOf(words[len(words)-2], "update", "updates", "upgrade", "version")
	default:
		return false
	}
}

// toneOfValue gives the tone of a phase or a reason. Its worst word decides, so CompletedWithErrors is bad.
func toneOfValue(value string) tone {
	if strings.EqualFold(value, "up") { // but not ScalingUp or SettingUp
		return alive
	}
	words := split(value)
	found := tonesOf(words)
	switch {
	case len(found) == 0:
		return neutral
	case len(words) == 2 && isOneOf(words[1], endings...) &&
		isOneOf(words[0], "provisioning", "reconciling", "syncing", "scaling", "processing"):
		return good
	default:
		return slices.Max(found)
	}
}

// isActivity tells whether a phase names work in progress that the vocabulary lacks, such as "Cloning". A phase that
// ends in a known word, such as MonitoringReady, does not.
func isActivity(value string) bool {
	words := split(value)
	if len(words) == 0 || toneOfWord(words[len(words)-1]) != neutral {
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool {
		isGerund := len(word) > len("thing") && strings.HasSuffix(word, "ing")
		return slices.Contains(activities, word) || (isGerund && toneOfWord(word) == neutral)
	})
}

func isOneOf(word string, wanted ...string) bool {
	return slices.Contains(wanted, word)
}

func hasWord(phrase string, wanted ...string) bool {
	return slices.ContainsFunc(split(phrase), func(word string) bool { return slices.Contains(wanted, word) })
}

func lastWord(phrase string) string {
	words := split(phrase)
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// runsOnce tells a task from a service by the name of its kind.
func runsOnce(kind string, spec map[string]any) bool {
	if spec["schedule"] != nil || hasWord(kind, "cron", "scheduled") {
		return false
	}
	return slices.Contains([]string{
		"job", "run", "task", "workflow", "build", "backup", "restore", "snapshot", "migration",
		"import", "export", "experiment", "test", "scan", "request", "operation", "execution",
	}, lastWord(kind))
}
