// Package simulator tests whole waits against deploys whose truth is known. It has only tests.
//
// A seed gives a story: a tree of parents and workloads, an old release, a new one, and what befalls them. Simulated
// controllers act the story out, which gives a history: each write to the cluster, and the facts about each object at
// each moment. None of kwait's code has a part in that. The writes are then played to a wait under a fake clock, with
// the story's faults, and the result is checked against the facts.
//
//	choices_test.go, story_test.go  a seed to a story, and a story to a simpler one
//	cluster_test.go, object_test.go the clock, the writes and the facts
//	workload_test.go, pod_test.go, job_test.go, webhook_test.go, operator_test.go, helm_test.go, flux_test.go,
//	argocd_test.go, applicationset_test.go
//	                                the controllers, each written from recordings of the real one
//	wait_test.go                    one wait, through the public API
//	properties_test.go              what must hold, with each allowance that the manual states
//	rights_test.go                  what kwait rbac prints
//
// test/README.md tells how to run it.
package simulator
