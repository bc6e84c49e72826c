package reason

// Retrying is InProgress after a failure that the operator will retry. A wait makes it Failed once it has lasted for
// the grace.
const Retrying = "Retrying"
