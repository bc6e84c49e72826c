// Package status judges one Kubernetes object: did what was deployed work?
//
// [Compute] turns an object into a [Verdict]. It uses the statuses of kstatus but asks more than "has the controller
// acted?": a running Job is not Current, nor is a LoadBalancer with no address. The first of these that applies
// decides:
//
//  1. The object is being deleted.
//  2. It is older than the manifest that was applied.
//  3. The user has a rule for its kind.
//  4. Its kind is built into Kubernetes.
//  5. The catalogue has a rule for its kind.
//  6. The conventions that operators follow.
//
// A status that describes an older generation proves nothing, good or bad.
//
// The package is pure. It reads no clock and no cluster, so it cannot see a
// crash loop in a Deployment's pods or tell how long a problem has lasted.
// Package resolver adds those, and fills in a [Diagnosis].
package status
