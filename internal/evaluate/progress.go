package evaluate

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// An operator's message that is new each time is not progress for ever.
const maxNewMilestones = 100

// Progress tells a slow resource from one that has stalled. It is only kept if Timing.StallTimeout is set.
type Progress struct {
	// Mark rises when the resource gets further than it has ever been. Regaining lost ground is not progress.
	Mark int
	// Busy tells of work that shows nothing until it is done: an image pull, or a time that kwait itself waits out.
	Busy bool
}

// milestones are the things that an object has reached, each with a count that is higher the further it has got.
type milestones map[string]int64

// progressState is the high-water marks of one resource.
type progressState struct {
	mark, podMark int
	best          milestones
	// room is how many more milestones count.
	room int
}

var (
	// Other numbers in a status count restarts, tries or seconds.
	risingField = regexp.MustCompile(`(?i)ready|available|updated|succeeded|completed|step`)
	// In an operator's message, only a count such as "3 of 5" shows which way is forward.
	risingCount = regexp.MustCompile(`(\d+) ?(?:of|/) ?\d+`)
	varyingWord = regexp.MustCompile(`\S*\d\S*`)
)

// milestonesOf reads an object's status: its counters, its phases and its conditions.
func milestonesOf(object Object) milestones {
	found := milestones{"finalizers": -int64(len(object.GetFinalizers()))}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object) // What was decoded can be encoded.
	fields, _ := content["status"].(map[string]any)
	if _, isPod := asTyped(object).(*corev1.Pod); !isPod { // A pod's progress is its assessment's.
		found.add("", fields)
	}
	if total, counts := fields["replicas"].(int64); counts {
		updated, _ := fields["updatedReplicas"].(int64)
		found["more pods"], found["fewer pods"], found["fewer old pods"] = total, -total, updated-total
	}
	return found
}

func (m milestones) add(path string, fields map[string]any) {
	if conditionType, isCondition := fields["type"].(string); isCondition {
		path += conditionType
	}
	for key, value := range fields {
		switch value := value.(type) {
		case map[string]any:
			m.add(path+key, value)
		case []any:
			for _, item := range value {
				inner, _ := item.(map[string]any)
				m.add(path+key, inner)
			}
		case int64:
			if risingField.MatchString(key) && !strings.HasPrefix(strings.ToLower(key), "un") {
				m[path+key] += value
			}
		case string:
			if slices.Contains([]string{"status", "phase", "state", "reason", "message"}, key) {
				var count int64
				for _, match := range risingCount.FindAllStringSubmatch(value, -1) {
					done, _ := strconv.ParseInt(match[1], 10, 32) // It gives the largest number for too many digits.
					count += done
				}
				m[path+key+"="+varyingWord.ReplaceAllString(value, "")] = count
			}
		}
	}
}

func (e *evaluation) measureProgress() Progress {
	if e.Policy.StallTimeout <= 0 {
		return Progress{}
	}
	if e.progress == nil {
		e.progress = &progressState{best: milestones{}, room: maxNewMilestones}
	}
	state, verdict := e.progress, e.result.Verdict
	if verdict.Status != status.Unknown {
		isFirst := len(state.best) == 0
		reached := milestones{string(verdict.Status): 0}
		if s := e.snapshot; s != nil {
			maps.Copy(reached, s.milestones)
			reached["revision "+s.verdict.Reason] = s.Generation
		}
		if e.podsLeft > 0 {
			reached["pods left"] = -int64(e.podsLeft)
		}
		for _, matches := range e.Matches {
			reached["matches"] += int64(matches.Count)
		}
		state.reach(reached, isFirst)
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

func (p *progressState) reach(reached milestones, isFirst bool) {
	for milestone, count := range reached {
		best, known := p.best[milestone]
		if known && count <= best || !known && p.room == 0 {
			continue
		}
		if !known && !isFirst {
			p.room--
		}
		p.best[milestone] = count
		p.mark++
	}
}
