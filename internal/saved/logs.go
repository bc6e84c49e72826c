package saved

import (
	"context"
	"fmt"
	"strings"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/workload"
)

const (
	maxLogs       = 40
	maxLogBytes   = 256 << 10
	savedLogLines = 500
)

// run is one run of a container.
type run struct {
	pod       *workload.Pod
	container string
	previous  bool
}

// readLogs returns the end of the last two runs of each container, by file name. With --logs=0 it gives none.
func (r *reader) readLogs(ctx context.Context, pods []*workload.Pod, shownLines int) map[string][]byte {
	files := map[string][]byte{}
	if shownLines < 0 {
		return files
	}
	runs := runsOf(pods)
	if len(runs) > maxLogs {
		r.note("more logs", fmt.Sprintf("only the first %d of %d were fetched", maxLogs, len(runs)))
		runs = runs[:maxLogs]
	}
	logs := make([]string, len(runs))
	inParallel(len(runs), func(i int) {
		pod, lines := runs[i].pod, max(shownLines, savedLogLines)
		log, err := r.client.Logs(ctx, pod.Namespace, pod.Name, runs[i].container, runs[i].previous, lines)
		if err == nil {
			logs[i] = log
		}
		r.noteFailure(ctx, "logs", err)
	})
	for i, log := range logs {
		if len(diagnose.LogLines(log, 1)) == 0 {
			continue
		}
		end := strings.ToValidUTF8(log[max(len(log)-maxLogBytes, 0):], "")
		files[logFile(runs[i].pod.Namespace, runs[i].pod.Name, runs[i].container, runs[i].previous)] = []byte(end)
	}
	return files
}

func runsOf(pods []*workload.Pod) []run {
	var runs []run
	for _, pod := range pods {
		for _, c := range pod.Containers {
			if c.Running || c.Exit != nil || c.LastExit != nil {
				runs = append(runs, run{pod: pod, container: c.Name})
			}
			if c.LastExit != nil {
				runs = append(runs, run{pod: pod, container: c.Name, previous: true})
			}
		}
	}
	return runs
}
