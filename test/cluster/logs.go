package cluster

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

const followEvery = 200 * time.Millisecond

// logHandler is the kubelets' log endpoint. KWOK's own serves fixed files, whichever run of a container is asked
// for, and always answers.
func logHandler(client kubernetes.Interface) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		pods, container, query := client.CoreV1().Pods(r.PathValue("namespace")), r.PathValue("container"), r.URL.Query()
		pod, err := pods.Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		if pod.Annotations["sim/log-hangs"] == "true" {
			<-r.Context().Done()
			return
		}
		run, err := pickRun(pod, container, query.Get("previous") == "true")
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/plain")
		for sent := 0; ; {
			lines := run.lines(pod)
			_, _ = io.WriteString(w, formatLog(lines[min(sent, len(lines)):], query)) // the client may have left
			if query.Get("follow") != "true" || run.end != nil {
				return
			}
			sent = len(lines)
			_ = http.NewResponseController(w).Flush()
			time.Sleep(followEvery)
			if pod, err = pods.Get(r.Context(), pod.Name, metav1.GetOptions{}); err != nil {
				return
			}
			latest, err := pickRun(pod, container, false)
			if latest.restarts != run.restarts {
				latest, err = pickRun(pod, container, true)
			}
			if err != nil {
				return
			}
			run = latest
		}
	})
	return mux
}

// containerRun is one run of a container. end is nil while it lasts.
type containerRun struct {
	restarts int32
	start    time.Time
	end      *corev1.ContainerStateTerminated
}

// pickRun picks a run as the kubelet does.
func pickRun(pod *corev1.Pod, container string, previous bool) (containerRun, error) {
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == container })
	if i < 0 {
		return containerRun{}, fmt.Errorf("container %q in pod %q is not available", container, pod.Name)
	}
	state, last := statuses[i].State, statuses[i].LastTerminationState.Terminated
	run := containerRun{restarts: statuses[i].RestartCount, end: cmp.Or(state.Terminated, last)}
	switch {
	case previous && last == nil:
		return run, fmt.Errorf("previous terminated container %q in pod %q not found", container, pod.Name)
	case previous && state.Waiting == nil:
		run.restarts, run.end = run.restarts-1, last
	case state.Running != nil:
		return containerRun{restarts: run.restarts, start: state.Running.StartedAt.Time}, nil
	case run.end == nil:
		return run, fmt.Errorf("container %q in pod %q is waiting to start", container, pod.Name)
	}
	run.start = run.end.StartedAt.Time
	return run, nil
}

type logLine struct {
	at   time.Time
	text string
}

// lines gives what the run has printed so far. Only one that has ended has printed its last words, so a client that
// reads the wrong run does not see them.
func (r containerRun) lines(pod *corev1.Pod) []logLine {
	if r.end != nil && r.end.Reason == "StartError" {
		return nil
	}
	var lines []logLine
	add := func(second time.Time, text string) {
		// A status has whole seconds, but no two lines of a real log have the same time.
		at := second.Add(time.Duration(r.restarts)*time.Millisecond + time.Duration(len(lines)))
		lines = append(lines, logLine{at, strings.TrimSuffix(text, "\n")})
	}
	second := r.start
	add(second, "starting")
	for text := range strings.Lines(pod.Annotations["sim/output"]) {
		if second = second.Add(time.Second); r.end != nil || second.Before(time.Now()) {
			add(second, text)
		}
	}
	if r.end != nil && r.end.Reason == "Error" {
		if r.end.FinishedAt.After(second) {
			second = r.end.FinishedAt.Time
		}
		for text := range strings.Lines(cmp.Or(pod.Annotations["sim/log"], "fatal: DATABASE_URL is not set")) {
			add(second, text)
		}
	}
	return lines
}

func formatLog(lines []logLine, query url.Values) string {
	if tail, err := strconv.Atoi(query.Get("tailLines")); err == nil {
		lines = lines[max(0, len(lines)-tail):]
	}
	since, _ := time.Parse(time.RFC3339, query.Get("sinceTime"))
	var log strings.Builder
	for _, line := range lines {
		if line.at.Before(since) {
			continue
		}
		if query.Get("timestamps") == "true" {
			log.WriteString(line.at.UTC().Format(time.RFC3339Nano) + " ")
		}
		log.WriteString(line.text + "\n")
	}
	if limit, err := strconv.Atoi(query.Get("limitBytes")); err == nil {
		return log.String()[:min(limit, log.Len())]
	}
	return log.String()
}
