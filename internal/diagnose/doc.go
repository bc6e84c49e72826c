// Package diagnose finds out why a workload is not ready, and whether waiting can still help. It does no I/O and reads
// no clock.
//
// A Tracker follows one workload through time: it times the grace periods, and turns an Input into an Assessment. It
// keeps a finding for each pod, and running totals of the findings. It assesses a pod again only when the pod, its
// events or its claims change, or when a time that the finding depends on has come. So a change costs the same however
// many pods there are.
package diagnose
