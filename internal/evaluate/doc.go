// Package evaluate decides verdicts. It reads nothing and has no clock: the time and all that has been read come in
// as an [Input], and what should be read next goes out as [Needs].
//
// [Policy.Reduce] turns an object into a [Snapshot], which has the verdict on the object alone. A [State] remembers one
// resource: [State.Observe] gives it each snapshot, and [Evaluator.Evaluate] adds what time, pods, children and the
// other targets show. It does so in five stages, whose steps are listed in stages.go:
//
//   - Identify asks whether this is the release that was asked for, and may stop there.
//   - Judge asks what the object and its pods say, and may give any status.
//   - Hold asks whether it has been ready for long enough, and can only make a ready resource wait.
//   - Children lets the children hold, fail or explain their parent.
//   - Describe adds the cause, and changes no status.
//
// To add a policy, write a step in a file of its own, list it under its stage, and keep its memory in objectState or
// generationState. A duration goes in [Timing]. A step that passes without proof calls warn, with a code.
package evaluate
