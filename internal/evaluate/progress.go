package evaluate

import (
	"regexp"
	"strconv"

	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// An operator's message that is new each time is not progress for ever.
const maxMilestones = 100

// Progress tells a slow resource from one that has stalled. It is only kept if Timing.StallTimeout is set.
type Progress struct {
	// Mark rises when the resource gets further than it has been. To regain lost ground is no progress.
	Mark int
	// Busy tells of work that shows nothing until it is done: an image pull, or a time that kwait itself waits out.
	Busy bool
}

// progressState is the high-water marks of one resource.
type progressState struct {
	mark, podMark int
	// milestones has each thing that has been said of it, less the numbers, with the best count that came with it.
	milestones map[string]int
}

var (
	// Only these two forms of a number say which way is forward. Others count restarts, tries or seconds.
	risingCount  = regexp.MustCompile(`(\d+) of \d+`)
	fallingCount = regexp.MustCompile(`(\d+) [a-z ]*left`)
	varying      = regexp.MustCompile(`\S*\d\S*|s\b`)
)

func (e *evaluation) measureProgress() Progress {
	if e.Policy.StallTimeout <= 0 {
		return Progress{}
	}
	if e.progress == nil {
		e.progress = &progressState{milestones: map[string]int{}}
	}
	state, verdict := e.progress, e.result.Verdict
	// The wait's own message also tells of the pods' troubles, which come and go.
	message := verdict.Message
	if e.snapshot != nil && !e.Spec.Goal.Delete() && verdict.Reason != reason.Draining {
		message = e.snapshot.verdict.Message
	}
	if verdict.Status != status.Unknown {
		state.reach(string(verdict.Status), 0)
		state.reach(varying.ReplaceAllString(message, ""), countIn(message))
	}

	busy := verdict.Reason == reason.Settling || e.assumable == assumableLater
	if pods := e.object.pods; pods != nil {
		busy = busy || pods.assessment.Progress.Pulling
		if mark := pods.assessment.Progress.Mark; mark > state.podMark {
			state.podMark = mark
			state.mark++
		}
	}
	return Progress{Mark: state.mark, Busy: busy && !isDecided(verdict)}
}

func (p *progressState) reach(milestone string, count int) {
	best, reached := p.milestones[milestone]
	if reached && count > best || !reached && len(p.milestones) < maxMilestones {
		p.milestones[milestone] = count
		p.mark++
	}
}

// countIn gives a number that is higher the further a message says that things have got.
func countIn(message string) int {
	count := 0
	for _, match := range risingCount.FindAllStringSubmatch(message, -1) {
		done, _ := strconv.Atoi(match[1]) // It gives the largest int for too many digits.
		count += done
	}
	for _, match := range fallingCount.FindAllStringSubmatch(message, -1) {
		left, _ := strconv.Atoi(match[1])
		count -= left
	}
	return count
}
