package resolver

import (
	"context"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"

	"github.com/kwait/kwait/internal/kube"
)

const maxRequests = 16

// extras is what a connection from NewForConfig has beyond a reader.
type extras interface {
	Skew() time.Duration
	Logs(ctx context.Context, namespace, pod, container string, previous bool, lines int) (string, error)
	Scale(ctx context.Context, kind kube.Kind, namespace, name string) (*autoscalingv1.Scale, error)
}

// requests are the reads that no feed makes.
type requests struct {
	slots chan struct{}
	// scales counts those under way.
	scales int
	logs   map[logKey]*logRead
}

func newRequests() requests {
	return requests{slots: make(chan struct{}, maxRequests), logs: map[logKey]*logRead{}}
}

// request runs read beside the loop, and then the step that it gives in the loop.
func (l *loop) request(read func(context.Context) (step func())) {
	slots := l.requests.slots
	go func() {
		select {
		case slots <- struct{}{}:
		case <-l.work.Done():
			return
		}
		step := read(l.work)
		<-slots
		l.post(step)
	}()
}
