package kube

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const (
	// A hedged request counts as slow after two round trips plus this margin. A consistent list may wait 100 ms for the
	// server's cache.
	hedgeMargin = 200 * time.Millisecond
	// An older spare connection may have died along with the usual one.
	maxSpareAge = time.Second
)

type hedgedKey struct{}

// Hedged marks a Client's requests as urgent. The usual connection may have died unnoticed, so one that is slow
// there, or loses its connection, is also sent on a new connection. The first answer counts.
func Hedged(ctx context.Context) context.Context {
	return context.WithValue(ctx, hedgedKey{}, true)
}

// answer is the result of a request that ran in another goroutine. from is set only for a hedged request.
type answer struct {
	from     *pool
	response *http.Response
	err      error
}

func (a answer) isFromServer() bool { return a.err == nil || apierrors.IsTooManyRequests(a.err) }

func (t *transport) hedge(request *http.Request, usual *pool, slowAfter time.Duration) (*http.Response, error) {
	answers, decided := make(chan answer), make(chan struct{})
	defer close(decided)
	go sendCopy(request, usual, answers, decided)
	running := 1
	if first, answered := awaitWhileAlive(answers, usual, slowAfter); answered {
		if !errors.Is(first.err, errConnectionLost) {
			return first.response, first.err
		}
		running--
	}

	spare, err := t.poolOtherThan(usual)
	if err != nil {
		return nil, err
	}
	go sendCopy(request, spare, answers, decided)
	running++
	var last answer
	for ; running > 0; running-- {
		if last = <-answers; last.isFromServer() {
			t.promote(last.from)
			break
		}
	}
	return last.response, last.err
}

// awaitWhileAlive waits for an answer, and gives up once the pool has answered no request at all for the length of
// silence. A server that is working through many requests is not helped by copies of them.
func awaitWhileAlive(answers <-chan answer, from *pool, silence time.Duration) (first answer, answered bool) {
	for before := int64(-1); before != from.answers.Load(); {
		before = from.answers.Load()
		select {
		case first = <-answers:
			return first, true
		case <-time.After(silence):
		}
	}
	return first, false
}

// sendCopy sends a copy of the request and delivers its answer. It cancels the copy if another answer is taken first.
func sendCopy(request *http.Request, through *pool, answers chan<- answer, decided <-chan struct{}) {
	ctx, cancel := context.WithCancel(request.Context())
	result := make(chan answer, 1)
	go func() {
		response, err := through.RoundTrip(request.Clone(ctx)) //nolint:bodyclose // By the caller, or below.
		if err == nil {
			response.Body = cancelOnClose{response.Body, cancel}
		} else {
			cancel()
		}
		result <- answer{through, response, err}
	}()
	var got answer
	select {
	case got = <-result:
		select {
		case answers <- got:
			return
		case <-decided:
		}
	case <-decided:
		cancel()
		got = <-result
	}
	if got.err == nil {
		_ = got.response.Body.Close()
	}
}

type cancelOnClose struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (c cancelOnClose) Close() error {
	defer c.cancel()
	return c.ReadCloser.Close()
}

// poolOtherThan gives a new pool, which requests that are slow at the same time share.
func (t *transport) poolOtherThan(slow *pool) (*pool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.usual != slow {
		return t.usual, nil
	}
	if t.spare == nil || time.Since(t.spare.created) > maxSpareAge {
		spare, err := t.newPool()
		if err != nil {
			return nil, err
		}
		t.spare = spare
	}
	return t.spare, nil
}

// promote moves later requests, and so new watches, to a spare that has answered first.
func (t *transport) promote(winner *pool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if winner.created.After(t.usual.created) {
		t.usual, t.spare = winner, nil
	}
}
