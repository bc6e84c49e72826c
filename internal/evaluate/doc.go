// Package evaluate decides verdicts. It reads nothing and has no clock: the time and all that has been read come in
// as an [Input], and what should be read next goes out as [Needs].
//
// [Reduce] turns an object into a [Snapshot], which has the verdict on the object alone. A [State] remembers one
// resource: [State.Observe] gives it each snapshot, and [State.Evaluate] adds what time, pods, children and the other
// targets show. For the goal ready that is the list readySteps, in evaluate.go.
//
// To add a policy, write a step in a file of its own, put it in that list, and keep its memory in objectState or
// generationState. A duration goes in [Timing], and a pass with no proof in the table of assumption.go.
package evaluate
