// Package diagnose finds out why a workload is not ready, and whether waiting
// can still help. It does no I/O and reads no clock.
//
// Objects are first reduced to facts (Pod, Workload, Revision, Event, Claim). A
// Namespace holds the facts that targets share. A Tracker follows one target
// through time: it keeps the grace clocks and turns a Scene into an Assessment.
package diagnose
