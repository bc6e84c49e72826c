package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
)

const (
	// Discovery is retried for retryFor, which covers the moment in which a restarting server answers 403. A server that
	// does not answer at all is given up after answerWithin.
	retryFor     = 5 * time.Second
	retryEvery   = 500 * time.Millisecond
	answerWithin = 9 * time.Second
	// A server that answers 429 or 5xx is reachable, and so is retried for longer.
	busyFor = 30 * time.Second
)

// Load runs discovery unless it has succeeded before. It tries again for a
// while, and its error says what to check.
func (c *Catalog) Load(ctx context.Context) error {
	if c.current.Load() != nil {
		return nil
	}
	// The login comes before the deadlines are set: it may wait for other users' plugins, which is not this cluster's
	// fault.
	if err := c.login.await(ctx); err != nil {
		return c.explain(ctx, err)
	}
	start := time.Now()
	lastTry, deadline := start.Add(retryFor), start.Add(answerWithin)
	for earlier := error(nil); ; {
		err := c.refreshBy(ctx, deadline)
		switch {
		case err == nil:
			return nil
		case errors.Is(err, context.DeadlineExceeded) && earlier != nil:
			err = earlier
		case isBusy(err):
			lastTry, deadline = start.Add(busyFor), start.Add(busyFor+answerWithin)
		}
		delay := RetryDelay(err, retryEvery)
		if isPermanent(err) || time.Until(lastTry) < delay || !Pause(ctx, delay) {
			return c.explain(ctx, err)
		}
		earlier = err
	}
}

// Pause sleeps. It reports false if the context ends first.
func Pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}

// loadForRead runs discovery for a read whose kind was never looked up, such as a read of Helm's records. It tries only
// once, since the feed retries.
func (c *Catalog) loadForRead(ctx context.Context) error {
	if c.current.Load() != nil || c.assumed.Load() != nil {
		return nil
	}
	return c.tryLoad(ctx)
}

// Reach is Load for a wait that looks up no kind. Its error means that the cluster was never reached.
func Reach(ctx context.Context, mapper meta.RESTMapper) error {
	if c, ok := mapper.(*Catalog); ok && c.assumed.Load() == nil {
		return c.Load(ctx)
	}
	return nil
}

// tryLoad lets callers that come together share one discovery.
func (c *Catalog) tryLoad(ctx context.Context) error {
	select {
	case c.loading <- struct{}{}:
		defer func() { <-c.loading }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if c.current.Load() != nil {
		return nil
	}
	return c.Refresh(ctx)
}

func (c *Catalog) refreshBy(ctx context.Context, deadline time.Time) error {
	if c.mayPrompt { // A person takes longer.
		return c.tryLoad(ctx)
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return c.tryLoad(ctx)
}

func isBusy(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return apierrors.IsTooManyRequests(err) || ok && status.ErrStatus.Code >= http.StatusInternalServerError
}

// isPermanent tells that trying again is of no use, or would run a login again.
func isPermanent(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, plugin := errors.AsType[*PluginError](err)
	return untrusted || plugin
}

// RetryDelay is how long to wait after an error: as long as a busy server asks, within reason.
func RetryDelay(err error, usual time.Duration) time.Duration {
	if seconds, ok := apierrors.SuggestsClientDelay(err); ok && apierrors.IsTooManyRequests(err) {
		return max(usual, time.Duration(min(seconds, 30))*time.Second)
	}
	return usual
}

func (c *Catalog) explain(ctx context.Context, err error) error {
	plugin, fromPlugin := errors.AsType[*PluginError](err)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case fromPlugin:
		return fmt.Errorf("cannot log in to the cluster at %s: %w", c.host, plugin)
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the cluster at %s did not accept the credentials: %w; log in again or check the kubeconfig",
			c.host, err)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("the cluster at %s refused discovery (get /api and /apis): %w; check the user", c.host, err)
	case isBusy(err):
		return fmt.Errorf("the cluster at %s is busy or unwell: %w; try again later", c.host, err)
	}
	err = withoutDeadline(err)
	return fmt.Errorf("cannot reach the cluster at %s: %w; check the context and the network", c.host, err)
}
