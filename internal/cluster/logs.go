package cluster

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/kube"
)

type logRead struct {
	answered bool
	lines    []string
	err      error
}

// ReadLog asks for the log that explains a problem, if there is one and it has not been asked for.
func (c *Cache) ReadLog(problem *diagnose.Problem) {
	useful, previous := problem.Logs()
	if !useful || c.LogLines == 0 || c.logOf(problem) != nil {
		return
	}
	read, pod, container := &logRead{}, problem.Pod, problem.Container.Name
	c.requests.logs[evaluate.RunOf(problem)] = read
	c.request(func(ctx context.Context) Update {
		log, err := c.Client.Logs(ctx, pod.Namespace, pod.Name, container, previous, c.LogLines)
		answer := logRead{answered: true, err: err}
		if err == nil {
			answer.lines = diagnose.LogLines(log, c.LogLines)
		}
		return func() { *read = answer }
	})
}

// HasLogs tells that each log and each comparison that was asked for has been answered.
func (c *Cache) HasLogs() bool {
	for _, read := range c.requests.comparisons {
		if !read.answered {
			return false
		}
	}
	for _, read := range c.requests.logs {
		if !read.answered {
			return false
		}
	}
	return true
}

// Log gives the lines that have been read for a problem, which may be nil.
func (c *Cache) Log(problem *diagnose.Problem) []string {
	if read := c.logOf(problem); read != nil {
		return read.lines
	}
	return nil
}

func (c *Cache) logOf(problem *diagnose.Problem) *logRead {
	if useful, _ := problem.Logs(); !useful {
		return nil
	}
	return c.requests.logs[evaluate.RunOf(problem)]
}

func (c *Cache) noticeMissingLog(problem *diagnose.Problem) {
	read := c.logOf(problem)
	switch {
	case read == nil || errors.Is(read.err, kube.ErrUnsupported):
	case apierrors.IsNotFound(read.err) || apierrors.IsBadRequest(read.err):
		// The pod is gone, or the kubelet has removed the run.
	case !read.answered:
		c.notices.addOnce(aboutDiagnosis,
			fmt.Sprintf("the logs of %s did not arrive in time; is its node reachable?", problem.Pod.Key))
	case apierrors.IsForbidden(read.err):
		c.noticeForbidden("logs (pods/log)")
	case read.err != nil:
		c.notices.addOnce(aboutDiagnosis, fmt.Sprintf("cannot read the logs of %s: %v", problem.Pod.Key, read.err))
	}
}
