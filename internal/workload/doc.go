// Package workload knows the kinds that run pods. It does no I/O and reads no clock.
//
// A Descriptor says, for one kind, how to reduce an object to a Workload and which resources lead to its pods. Objects
// of those resources are reduced too, and kept in a Store for each namespace. Members follows the pods of one workload
// in a Store, at a cost that depends on what has changed and not on the number of pods.
//
// Reduced objects hold times by the local clock, and are not changed once they are in a Store.
package workload
