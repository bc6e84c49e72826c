package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"

	"golang.org/x/term"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

var errPluginStuck = errors.New("it did not return in time")

// PluginError is a credential plugin that failed, or that a request gave up waiting for.
type PluginError struct {
	Command string
	Err     error
}

func (e *PluginError) Error() string {
	return fmt.Sprintf("the credential plugin %q gave no credentials: %v; run it by hand to see why", e.Command, e.Err)
}

func (e *PluginError) Unwrap() error { return e.Err }

// pastPluginKey holds an *atomic.Bool that is true while a request is not waiting for the plugin.
type pastPluginKey struct{}

// guardPlugin gives a transport whose requests end with their context. client-go
// runs a plugin under a lock and with no context, so one that hangs would hold them all.
func guardPlugin(config *rest.Config) (http.RoundTripper, error) {
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripFunc(func(request *http.Request) (*http.Response, error) {
			past, guarded := request.Context().Value(pastPluginKey{}).(*atomic.Bool)
			if !guarded {
				return next.RoundTrip(request)
			}
			past.Store(true)
			response, err := next.RoundTrip(request)
			past.Store(err != nil || response.StatusCode != http.StatusUnauthorized) // A 401 runs the plugin again.
			return response, err
		})
	})
	next, err := rest.TransportFor(config)
	return pluginGuard{next: next, command: config.ExecProvider.Command}, err
}

type pluginGuard struct {
	next    http.RoundTripper
	command string
}

func (g pluginGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	var past atomic.Bool
	ctx, answers := request.Context(), make(chan answer)
	// A copy, since client-go writes the token into the headers.
	request = request.Clone(context.WithValue(ctx, pastPluginKey{}, &past))
	go func() {
		response, err := g.next.RoundTrip(request)
		select {
		case answers <- answer{response: response, err: err}:
		case <-ctx.Done():
			if err == nil {
				_ = response.Body.Close()
			}
		}
	}()
	var got answer
	select {
	case got = <-answers:
	case <-ctx.Done():
		if got.err = ctx.Err(); !past.Load() {
			got.err = errPluginStuck
		}
	}
	if got.err != nil && !past.Load() {
		return nil, &PluginError{Command: g.command, Err: got.err}
	}
	return got.response, got.err
}

// mayPrompt tells whether a credential plugin can be waiting for a person.
func mayPrompt(plugin *clientcmdapi.ExecConfig) bool {
	return plugin != nil && !plugin.StdinUnavailable && plugin.InteractiveMode != clientcmdapi.NeverExecInteractiveMode &&
		term.IsTerminal(int(os.Stdin.Fd()))
}
