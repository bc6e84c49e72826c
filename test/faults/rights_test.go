package faults

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/test/cluster"
)

const (
	polling = "polling"
	poorer  = "explanations are poorer"
)

func TestThinRights(t *testing.T) {
	t.Parallel()
	// Enough names that kwait first asks for the whole namespace.
	names := numbered("web", 6)
	for name, test := range map[string]struct {
		rule    rbacv1.PolicyRule
		notices []string
	}{
		"a namespace":            {onEverything(reading...), nil},
		"the targets' kind":      {onDeployments(nil, reading...), []string{poorer}},
		"no watch":               {onEverything("get", "list"), []string{polling}},
		"list alone":             {onEverything("list"), []string{polling}},
		"watch alone":            {onEverything("watch"), nil},
		"get alone":              {onEverything("get"), []string{polling, poorer}},
		"resourceNames":          {onDeployments(names, reading...), []string{poorer}},
		"resourceNames, and get": {onDeployments(names, "get"), []string{polling, poorer}},
	} {
		parallel(t, name, func(t *testing.T) {
			if name == "watch alone" {
				skipWithoutStreamingLists(t)
			}
			eachWay(t, func(t *testing.T, start way) {
				s := newScene(t, names...)
				s.becomeAccount("gate", test.rule)
				w := start(s, noDeadline, names...)
				w.await(status.InProgress, names...)
				w.awaitNotices(len(test.notices))
				s.makeReady(names...)
				defer logTime(t, "ready to end", time.Now())
				w.finishWithNotices(resolver.OutcomeMet, test.notices...)
			})
		})
	}
}

// The API server allows 100 streams on a connection, and the proxy more, so this goes direct.
func TestMoreNamedWatchesThanOneConnectionCarries(t *testing.T) {
	t.Parallel()
	s, names := newScene(t), numbered("c", 250)
	s.config = s.becomeAccount("gate", rbacv1.PolicyRule{
		Verbs: reading, APIGroups: []string{""}, Resources: []string{"configmaps"}, ResourceNames: names,
	}).Config
	w := s.kwait(append([]string{"configmaps"}, names...)...)
	w.await(status.NotFound, names...)
	s.createConfigMaps(names...)
	defer logTime(t, "ready to end", time.Now())
	w.finishWithNotices(resolver.OutcomeMet)
}

func TestRolesInManyNamespaces(t *testing.T) {
	t.Parallel()
	home := newScene(t)
	account := home.becomeAccount("gate")
	var scenes []*scene
	var documents []string
	names := numbered("web", 10)
	for _, name := range names {
		s := newScene(t, name)
		must(t, shared.Grant(t.Context(), account, s.namespace, onEverything(reading...)))
		scenes, documents = append(scenes, s), append(documents, manifest("apps/v1", "Deployment", s.namespace, name))
	}
	w := home.kwait("-f", writeFile(t, "all.yaml", documents...))
	w.await(status.InProgress, names...)
	for i, s := range scenes {
		s.makeReady(names[i])
	}
	w.finishWithNotices(resolver.OutcomeMet)
	if first := home.proxy.Requests(deployments)[0]; first.Namespace != "" {
		t.Errorf("the whole cluster was not tried first: %s", first)
	}
}

// The view role is filled in by a controller, so this is a whole cluster, with a real rollout.
func TestViewRole(t *testing.T) {
	t.Parallel()
	whole := cluster.ForTest(t, cluster.Options{})
	s := newSceneOn(t, whole)
	must(t, whole.GrantRole(t.Context(), s.becomeAccount("viewer"), s.namespace, "view"))
	_, err := whole.Client.CoreV1().Secrets(s.namespace).Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "keys"}}, metav1.CreateOptions{})
	must(t, err)
	file := writeFile(t, "shop.yaml", manifest("apps/v1", "Deployment", s.namespace, "web"), manifest("v1", "Secret", s.namespace, "keys"))

	w, strict, deleted := s.kwait("-f", file), s.kwait("-f", file, "--strict"), s.kwait("secret/keys", "--for=delete")
	w.await(status.NotFound, "web")
	s.create("web")
	if secret := w.finishWithNotices(resolver.OutcomeMet).Resources[1]; secret.Basis != "assumed" {
		t.Errorf("the Secret, which view may not read, is %+v", secret)
	}
	strict.wantText(strict.finish(resolver.OutcomeError).Error, "secrets")
	deleted.wantText(deleted.finish(resolver.OutcomeError).Error, "secrets")
}

func TestNoRights(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		rules []rbacv1.PolicyRule
		names []string
	}{
		"one name":        {nil, []string{"web"}},
		"many names":      {nil, numbered("web", 50)},
		"to another name": {[]rbacv1.PolicyRule{onDeployments([]string{"api"}, reading...)}, []string{"api", "web"}},
	} {
		parallel(t, name, func(t *testing.T) {
			eachWay(t, func(t *testing.T, start way) {
				s := newScene(t)
				s.becomeAccount("nobody", test.rules...)
				w := start(s, noDeadline, test.names...)
				defer logTime(t, "giving up", time.Now())
				w.wantText(w.finish(resolver.OutcomeError).Error, "get, list or watch deployments.apps in namespace "+s.namespace)
			})
		})
	}
	parallel(t, "to a selector", func(t *testing.T) {
		s := newScene(t, "web")
		s.becomeAccount("getter", onEverything("get"))
		w := s.kwait("deployments", "--all", "--for=delete")
		w.wantText(w.finish(resolver.OutcomeError).Error, "list or watch deployments.apps in namespace "+s.namespace)
	})
}
