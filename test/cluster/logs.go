package cluster

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// logHandler is the kubelets' log endpoint. KWOK's own serves fixed files, whichever run of a container is asked
// for, and always answers.
func logHandler(client kubernetes.Interface) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		pod, err := client.CoreV1().Pods(r.PathValue("namespace")).Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		if pod.Annotations["sim/log-hangs"] == "true" {
			<-r.Context().Done()
			return
		}
		query := r.URL.Query()
		log, err := containerLog(pod, r.PathValue("container"), query.Get("previous") == "true")
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		if tail, err := strconv.Atoi(query.Get("tailLines")); err == nil {
			lines := slices.Collect(strings.Lines(log))
			log = strings.Join(lines[max(0, len(lines)-tail):], "")
		}
		if limit, err := strconv.Atoi(query.Get("limitBytes")); err == nil {
			log = log[:min(limit, len(log))]
		}
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, log) // the client may have left
	})
	return mux
}

// containerLog picks a run as the kubelet does. Only a run that has ended has printed its last words, so a
// client that reads the wrong run does not see them.
func containerLog(pod *corev1.Pod, container string, previous bool) (string, error) {
	const firstWords = "starting\n"
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == container })
	if i < 0 {
		return "", fmt.Errorf("container %q in pod %q is not available", container, pod.Name)
	}
	state, last := statuses[i].State, statuses[i].LastTerminationState.Terminated
	ended := cmp.Or(state.Terminated, last)
	switch {
	case previous && last == nil:
		return "", fmt.Errorf("previous terminated container %q in pod %q not found", container, pod.Name)
	case previous:
		ended = last
	case state.Running != nil:
		return firstWords, nil
	case ended == nil:
		return "", fmt.Errorf("container %q in pod %q is waiting to start", container, pod.Name)
	}
	switch ended.Reason {
	case "StartError":
		return "", nil
	case "Error":
		lastWords := cmp.Or(pod.Annotations["sim/log"], "fatal: DATABASE_URL is not set")
		return firstWords + strings.TrimSuffix(lastWords, "\n") + "\n", nil
	default:
		return firstWords, nil
	}
}
