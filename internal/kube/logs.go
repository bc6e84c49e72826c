package kube

import (
	"context"
	"io"
	"strconv"
	"time"

	"k8s.io/client-go/rest"

	"github.com/kwait/kwait/internal/redact"
)

const maxLogBytes = 1 << 20

// LogOptions chooses what FollowLogs reads.
type LogOptions struct {
	Container string
	// Previous reads the container's run before the current one.
	Previous bool
	// Since, unless zero, leaves out earlier lines. The server rounds it down to a second, so lines may come again.
	Since time.Time
}

// Logs gives the last lines that a container wrote, in its current run or the one before. Credentials
// in them are masked.
func (c *Client) Logs(ctx context.Context, namespace, pod, container string, previous bool, lines int) (string, error) {
	result := c.logRequest(namespace, pod, container, previous).
		Param("tailLines", strconv.Itoa(lines)).Param("limitBytes", strconv.Itoa(maxLogBytes)).
		Do(Hedged(Quietly(ctx)))
	text, _ := result.Raw() // Error has the server's own message, which Raw's error lacks.
	return redact.Credentials(string(text)), redact.Error(result.Error())
}

// FollowLogs streams a container's log until its run ends, the context ends or the connection is cut. Each line
// starts with its time in RFC 3339 and a space.
func (c *Client) FollowLogs(ctx context.Context, namespace, pod string, options LogOptions) (io.ReadCloser, error) {
	request := c.logRequest(namespace, pod, options.Container, options.Previous).
		Param("follow", "true").Param("timestamps", "true")
	if !options.Since.IsZero() {
		request.Param("sinceTime", options.Since.UTC().Format(time.RFC3339))
	}
	stream, err := request.Stream(Quietly(ctx))
	return stream, redact.Error(err)
}

func (c *Client) logRequest(namespace, pod, container string, previous bool) *rest.Request {
	return c.raw.Get().AbsPath("/api/v1").Namespace(namespace).Resource("pods").Name(pod).SubResource("log").
		Param("container", container).Param("previous", strconv.FormatBool(previous))
}
