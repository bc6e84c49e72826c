// Package resolver waits for Kubernetes objects to be ready, or to meet another
// goal, and says why when they do not.
//
// [NewForConfig] gives a [Resolver] with all that the kwait command has. [New]
// takes any controller-runtime reader, the fake client included; it cannot read
// logs or /scale, nor see that a custom kind has no status subresource.
//
//   - [Resolver.FetchAndResolve] reads once, and does not wait.
//   - [Resolver.Wait] waits, and returns only the outcome.
//   - [Resolver.WaitForStatus] waits, and sends each change as an [Event].
//   - [Resolver.WaitForTargets] does so for selectors, goals and manifests.
//
// # What a wait guarantees
//
// It succeeds only if all targets meet their goals at the same moment, and never
// while one of them cannot be read. It ends with exactly one summary, and then
// its channel is closed. The context's deadline is the timeout; after it, up to
// two seconds go to a last read and the diagnosis. A slow receiver delays no
// decision: it gets only the latest state of each resource.
//
// # Inside
//
// One goroutine, the loop, owns all state and does no I/O. Each turn it applies
// what has been read, evaluates the resources that this concerns, starts the reads
// that they need, publishes what has changed, and asks whether it is done.
package resolver
