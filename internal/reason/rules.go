package reason

// Retrying is InProgress after a failure that the operator will retry. A wait makes it Failed once it has lasted for
// the grace.
const Retrying = "Retrying"

// RuleError is InProgress because an expression of a user's rule cannot be evaluated on the object.
const RuleError = "RuleError"
