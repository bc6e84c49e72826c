package status

import kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

// Status says where an object stands, relative to its goal. The values are those of kstatus.
type Status string

// The statuses.
const (
	// Current means that the goal is met.
	Current = Status(kstatus.CurrentStatus)
	// InProgress means that the goal is not met, but may yet be.
	InProgress = Status(kstatus.InProgressStatus)
	// Failed means that more waiting will not help.
	Failed = Status(kstatus.FailedStatus)
	// Terminating means that the object is being deleted.
	Terminating = Status(kstatus.TerminatingStatus)
	// NotFound means that the object, or its kind, does not exist.
	NotFound = Status(kstatus.NotFoundStatus)
	// Unknown means that the object has not been read, or cannot be.
	Unknown = Status(kstatus.UnknownStatus)
)

// Basis says what a verdict rests on.
type Basis string

// The bases, from the strongest evidence to the weakest.
const (
	// BasisRule is a rule written for the kind, or an explicit goal.
	BasisRule Basis = "rule"
	// BasisConvention is a reading of the status that operators commonly write.
	BasisConvention Basis = "convention"
	// BasisExists is for kinds that have nothing to do but exist.
	BasisExists Basis = "exists"
	// BasisAssumed is a pass with no proof. It always comes with a warning.
	BasisAssumed Basis = "assumed"
)

// Verdict is the judgement of one object.
type Verdict struct {
	Status Status
	// Reason is one word in CamelCase, for programs.
	Reason string
	// Message is for people. It may hold text from the cluster, unescaped.
	Message string
	Basis   Basis
	// Rule names the rule or convention that decided.
	Rule string
	// Warning is something to know even when the status is Current.
	Warning string
}
