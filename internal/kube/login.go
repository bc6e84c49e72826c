package kube

import (
	"context"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/pkg/apis/clientauthentication"
	"k8s.io/client-go/plugin/pkg/client/auth/exec"
	"k8s.io/client-go/rest"
)

const (
	maxLogins = 4
	// A plugin that hangs holds up the next for no longer than this.
	maxLoginTurn = 3 * time.Second
	// A plugin that has failed is not run again for this long, however many clusters have its user.
	loginFailsFor = 30 * time.Second
)

// Logins runs the credential plugins of several clusters: a few at a time, and once for each user. client-go then keeps
// the credentials for all of that user's clusters. The zero value is ready for use. A nil *Logins lets client-go run
// each plugin when a request needs it.
type Logins struct {
	mutex sync.Mutex
	turns chan struct{}
	// byUser is keyed as client-go's cache is: by the plugin's command, and by the cluster if the plugin is told of it.
	byUser map[*exec.Authenticator]*login
}

// login is one run of a plugin. err and ended may be read once done is closed.
type login struct {
	done  chan struct{}
	err   error
	ended time.Time
}

// loginFunc returns once a cluster's user has credentials. It is nil if there is nothing to wait for.
type loginFunc func(context.Context) error

func (login loginFunc) await(ctx context.Context) error {
	if login == nil {
		return nil
	}
	return login(ctx)
}

func (l *Logins) loginFor(config *rest.Config) (loginFunc, error) {
	if l == nil || config.ExecProvider == nil {
		return nil, nil
	}
	var cluster *clientauthentication.Cluster
	var err error
	if config.ExecProvider.ProvideClusterInfo {
		if cluster, err = rest.ConfigToExecCluster(config); err != nil {
			return nil, err
		}
	}
	user, err := exec.GetAuthenticator(config.ExecProvider, cluster)
	return func(ctx context.Context) error {
		running := l.start(user, config)
		select {
		case <-running.done:
			return running.err
		case <-ctx.Done():
			return &PluginError{Command: config.ExecProvider.Command, Err: errPluginStuck}
		}
	}, err
}

// start gives the user's login. It begins a new one if there is none, or if the last one failed over loginFailsFor ago.
func (l *Logins) start(user *exec.Authenticator, config *rest.Config) *login {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.byUser == nil {
		l.byUser, l.turns = map[*exec.Authenticator]*login{}, make(chan struct{}, maxLogins)
	}
	if last := l.byUser[user]; last != nil && (last.err == nil || time.Since(last.ended) < loginFailsFor) {
		return last
	}
	next := &login{done: make(chan struct{})}
	l.byUser[user] = next
	go func() {
		defer close(next.done)
		err := l.runInTurn(config)
		l.mutex.Lock()
		defer l.mutex.Unlock()
		next.err, next.ended = err, time.Now()
	}()
	return next
}

func (l *Logins) runInTurn(config *rest.Config) error {
	l.turns <- struct{}{}
	endTurn := sync.OnceFunc(func() { <-l.turns })
	defer endTurn()
	ctx := context.Background()
	if !mayPrompt(config.ExecProvider) { // A person takes longer.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, answerWithin)
		defer cancel()
		defer time.AfterFunc(maxLoginTurn, endTurn).Stop()
	}
	return runPlugin(ctx, config)
}

// runPlugin sends a request that goes no further than the credentials, since client-go runs a plugin in no other way.
func runPlugin(ctx context.Context, config *rest.Config) error {
	config = rest.CopyConfig(config)
	config.WrapTransport = func(http.RoundTripper) http.RoundTripper {
		return roundTripFunc(func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
		})
	}
	guarded, err := guardPlugin(config)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "/", http.NoBody)
	if err == nil {
		_, err = guarded.RoundTrip(request) //nolint:bodyclose // It has none.
	}
	return err
}
