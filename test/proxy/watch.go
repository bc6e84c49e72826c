package proxy

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	apiwatch "k8s.io/apimachinery/pkg/watch"
)

// Event is the place of an event in its watch.
type Event struct {
	// Index counts from 0.
	Index int
	// ClosesList marks the bookmark that ends the initial events of a streaming list.
	ClosesList bool
	// AfterList marks the events that follow that bookmark, and all those of a plain watch.
	AfterList bool
}

// AnyEvent chooses every event.
func AnyEvent(Event) bool { return true }

// ClosingBookmark chooses the bookmark that ends the initial events.
func ClosingBookmark(e Event) bool { return e.ClosesList }

// Change chooses the events that are no part of a streaming list's initial ones.
func Change(e Event) bool { return e.AfterList }

// An effect is what happens in place of an event. The zero value holds it back.
type effect struct {
	end    error // ends the stream: cleanly if io.EOF, otherwise with a reset
	status int   // sent as an ERROR event before the end, unless 0
}

var errCut = errors.New("cut by the test proxy")

// HoldEvents holds back the chosen event of each matching watch, open or new, and so all events behind it.
func (p *Proxy) HoldEvents(match Match, at func(Event) bool) *Fault {
	return p.add(&Fault{match: match, atEvent: at})
}

// CutAtEvent resets each matching watch in place of the chosen event.
func (p *Proxy) CutAtEvent(match Match, at func(Event) bool) *Fault {
	return p.add(&Fault{match: match, atEvent: at, effect: effect{end: errCut}})
}

// FailAtEvent ends each matching watch with an ERROR event in place of the chosen one. With a 500 at the first
// event of a streaming list, that is a server whose etcd is too old.
func (p *Proxy) FailAtEvent(match Match, at func(Event) bool, code int) *Fault {
	return p.add(&Fault{match: match, atEvent: at, effect: effect{end: io.EOF, status: code}})
}

// EndWatches ends the matching open watches now, and returns their number. With a code, such as 410, the last
// event is an ERROR; with 0, they end as at the server's timeout. Events that were held back are lost.
func (p *Proxy) EndWatches(match Match, code int) (count int) {
	p.update(func() {
		for w := range p.watches {
			if match(w.request) {
				w.endNow <- effect{end: io.EOF, status: code}
				delete(p.watches, w)
				count++
			}
		}
	})
	return count
}

// AwaitWatches returns once that many matching watches are open, and past their initial events if they have any.
func (p *Proxy) AwaitWatches(ctx context.Context, match Match, count int) error {
	return p.await(ctx, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		synced := 0
		for w := range p.watches {
			if w.synced && match(w.request) {
				synced++
			}
		}
		return synced >= count
	})
}

// A watch relays the server's stream event by event.
type watch struct {
	proxy    *Proxy
	request  Request
	protobuf bool
	synced   bool // written under the proxy's lock
	endNow   chan effect
}

func (p *Proxy) newWatch(ctx context.Context, request Request, response *http.Response) io.ReadCloser {
	w := &watch{
		proxy: p, request: request, synced: !StreamingList(request), endNow: make(chan effect, 1),
		protobuf: strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeProtobuf),
	}
	p.update(func() { p.watches[w] = struct{}{} })
	upstream := response.Body
	reader, writer := io.Pipe()
	go func() {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer upstream.Close()
		last := w.relay(ctx, upstream, writer)
		p.update(func() { delete(p.watches, w) })
		if last.status != 0 {
			last.end = w.writeError(writer, last.status)
		}
		writer.CloseWithError(last.end)
	}()
	return reader
}

func (w *watch) relay(ctx context.Context, upstream io.Reader, client io.Writer) effect {
	frames, failed := make(chan []byte), make(chan error, 1)
	go func() { failed <- w.readFrames(ctx, bufio.NewReader(upstream), frames) }()
	for index := 0; ; index++ {
		var frame []byte
		select {
		case frame = <-frames:
		case err := <-failed:
			return effect{end: err}
		case last := <-w.endNow:
			return last
		}
		event := Event{Index: index, AfterList: w.synced}
		event.ClosesList = !w.synced && bytes.Contains(frame, []byte(metav1.InitialEventsAnnotationKey))
		if last := w.meetFaults(ctx, event); last.end != nil {
			return last
		}
		if _, err := client.Write(frame); err != nil {
			return effect{end: err}
		}
		if event.ClosesList {
			w.proxy.update(func() { w.synced = true })
		}
	}
}

// meetFaults returns once the event may pass, or with what ends the stream.
func (w *watch) meetFaults(ctx context.Context, event Event) effect {
	fault := w.proxy.hit(func(f *Fault) bool { return f.atEvent != nil && f.atEvent(event) && f.match(w.request) })
	if fault == nil {
		return effect{}
	}
	if fault.effect.end != nil {
		return fault.effect
	}
	select {
	case last := <-w.endNow:
		return last
	case <-ctx.Done():
		return effect{end: ctx.Err()}
	case <-fault.cleared:
	}
	select {
	case last := <-w.endNow: // it was ended before the fault was cleared
		return last
	default:
		return effect{}
	}
}

// readFrames splits the stream: JSON events end with a newline, and protobuf ones start with their length.
func (w *watch) readFrames(ctx context.Context, upstream *bufio.Reader, frames chan<- []byte) error {
	for {
		var frame []byte
		var err error
		if !w.protobuf {
			frame, err = upstream.ReadBytes('\n')
		} else if frame, err = upstream.Peek(4); err == nil {
			frame = make([]byte, 4+binary.BigEndian.Uint32(frame))
			_, err = io.ReadFull(upstream, frame)
		}
		if err != nil {
			return err
		}
		select {
		case frames <- frame:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (w *watch) writeError(client io.Writer, code int) error {
	status := statusFor(code)
	status.TypeMeta = statusType
	event := metav1.WatchEvent{Type: string(apiwatch.Error), Object: runtime.RawExtension{Object: &status}}
	if !w.protobuf {
		return json.NewEncoder(client).Encode(event)
	}
	object, err := runtime.Encode(protobuf.NewSerializer(nil, nil), &status)
	if err != nil {
		return err
	}
	event.Object = runtime.RawExtension{Raw: object}
	frame, err := event.Marshal()
	if err != nil {
		return err
	}
	_, err = protobuf.LengthDelimitedFramer.NewFrameWriter(client).Write(frame)
	return err
}
