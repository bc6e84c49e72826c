package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"

	"github.com/kwait/kwait/internal/safetext"
	"github.com/kwait/kwait/internal/text"
)

const timeFormat = "15:04:05.000"

// requestLog writes a line for each request, with no header and no body, and so
// with no credential. It drops lines rather than delay a request.
type requestLog struct {
	// An empty line ends the log.
	lines chan string
	done  chan struct{}
}

func startRequestLog(w io.Writer) *requestLog {
	log := &requestLog{lines: make(chan string, 4096), done: make(chan struct{})}
	go func() {
		defer close(log.done)
		for line := <-log.lines; line != ""; line = <-log.lines {
			_, _ = io.WriteString(w, safetext.Line(line)+"\n")
		}
	}()
	return log
}

func (l *requestLog) add(line string) {
	select {
	case l.lines <- line:
	default:
	}
}

// logger returns a logger that writes to the request log.
func (l *requestLog) logger() logr.Logger {
	write := func(_, fields string) { l.add(time.Now().Format(timeFormat) + " " + fields) }
	return funcr.New(write, funcr.Options{LogInfoLevel: new("")})
}

func (l *requestLog) flush() {
	l.add("")
	select {
	case <-l.done:
	case <-time.After(100 * time.Millisecond):
	}
}

// wrapFor returns the wrapper of a cluster's transport. Its lines name the context, if there is one.
func (l *requestLog) wrapFor(context string) func(http.RoundTripper) http.RoundTripper {
	return func(next http.RoundTripper) http.RoundTripper { return loggedTransport{l, context, next} }
}

type loggedTransport struct {
	log     *requestLog
	context string
	next    http.RoundTripper
}

func (t loggedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	start := time.Now()
	response, err := t.next.RoundTrip(request)
	result := fmt.Sprint(err)
	if err == nil {
		result = response.Status
	}
	address := request.URL.RequestURI()
	if readable, err := url.QueryUnescape(address); err == nil {
		address = readable
	}
	line := fmt.Sprintf("%s %s: %s in %d ms", request.Method, address, result, time.Since(start).Milliseconds())
	t.log.add(text.JoinWith(" ", start.Format(timeFormat), t.context, line))
	return response, err
}

func (t loggedTransport) WrappedRoundTripper() http.RoundTripper { return t.next }
