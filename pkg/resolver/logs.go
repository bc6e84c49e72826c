package resolver

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/pkg/status"
)

const (
	// Logs are read for this many targets at the end, and for this many runs of a Job on the way.
	maxLogTargets = 10
	maxSavedLogs  = 8
	logReadWithin = 5 * time.Second
)

// logKey is one run of a container.
type logKey struct {
	pod       types.UID
	container string
	restarts  int32
	crashed   bool
}

type logRead struct {
	answered bool
	lines    []string
	err      error
}

// logKeyOf reports false for a problem that no log would explain.
func logKeyOf(problem *diagnose.Problem) (logKey, bool) {
	if useful, _ := problem.Logs(); !useful {
		return logKey{}, false
	}
	return logKey{problem.Pod.UID, problem.Container.Name, problem.Container.Restarts, problem.Crashed()}, true
}

// readLog tells whether it made a request.
func (l *loop) readLog(problem *diagnose.Problem) bool {
	key, useful := logKeyOf(problem)
	if !useful || l.extras == nil || l.options.LogLines == 0 || l.requests.logs[key] != nil {
		return false
	}
	read := &logRead{}
	l.requests.logs[key] = read
	_, previous := problem.Logs()
	l.request(func(ctx context.Context) func() {
		ctx, cancel := context.WithTimeout(ctx, logReadWithin)
		defer cancel()
		text, err := l.extras.Logs(kube.OnFreshConnection(ctx), problem.Pod.Namespace, problem.Pod.Name, key.container, previous, l.options.LogLines)
		if err != nil {
			text = ""
		}
		lines := diagnose.LogLines(text, l.options.LogLines)
		return func() { *read = logRead{answered: true, lines: lines, err: err} }
	})
	return true
}

// saveLogs reads a Job's crash at once if its pod will be deleted when the Job fails.
func (j *judge) saveLogs() {
	problem := j.life.assessment.Problem
	if problem.Crashed() && (j.seen.workload.HasTTL || !problem.Pod.Ended()) && j.life.logs < maxSavedLogs && j.loop.readLog(problem) {
		j.life.logs++
	}
}

// readLogs asks for the logs of the targets that matter most.
func (l *loop) readLogs(outcome Outcome) {
	var wanted []*entry
	for e := range l.rows() {
		e.explained = nil
		problem := e.life.assessment.Problem
		if _, useful := logKeyOf(problem); useful && !e.result.Removed && e.result.Status != status.Current && e.isExplainedBy(problem, outcome) {
			wanted = append(wanted, e)
		}
	}
	slices.SortFunc(wanted, func(a, b *entry) int {
		if order := count(b.result.Status == status.Failed) - count(a.result.Status == status.Failed); order != 0 {
			return order
		}
		return inInputOrder(a, b)
	})
	for _, e := range wanted[:min(len(wanted), maxLogTargets)] {
		l.readLog(e.life.assessment.Problem)
		// The log belongs with this problem, whatever the pods do while it is read.
		e.explained = e.life.assessment.Problem
	}
}

func (l *loop) logsAnswered() bool {
	for _, read := range l.requests.logs {
		if !read.answered {
			return false
		}
	}
	return true
}

func (l *loop) logOf(problem *diagnose.Problem) *logRead {
	key, _ := logKeyOf(problem)
	return l.requests.logs[key]
}

func (l *loop) noticeMissingLogs() {
	for e := range l.rows() {
		read := l.logOf(e.explained)
		switch {
		// The pod is gone, or the kubelet has removed the run.
		case read == nil || apierrors.IsNotFound(read.err) || apierrors.IsBadRequest(read.err):
		case !read.answered:
			l.notice(aboutDiagnosis, fmt.Sprintf("the logs of %s did not arrive in time; is its node reachable?", e.explained.Pod.Key))
		case apierrors.IsForbidden(read.err):
			l.noticeRefusal("logs (pods/log)")
		case read.err != nil:
			l.notice(aboutDiagnosis, fmt.Sprintf("cannot read the logs of %s: %s", e.explained.Pod.Key, strings.TrimSpace(read.err.Error())))
		}
	}
}
