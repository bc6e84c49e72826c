package resolver_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

func idsOf(objects ...client.Object) (ids []resolver.ResourceIdentifier) {
	for _, object := range objects {
		ids = append(ids, targetOf(object).ID)
	}
	return ids
}

func fakeClient(objects ...client.Object) client.WithWatch {
	return fake.NewClientBuilder().WithObjects(objects...).Build()
}

func aggregatesOf(events <-chan resolver.Event) (all []status.Status) {
	for event := range events {
		all = append(all, event.AggregateStatus)
	}
	return all
}

func TestWithTheFakeClient(t *testing.T) {
	for name, reader := range map[string]func(client.WithWatch) client.Reader{
		"watching": func(c client.WithWatch) client.Reader { return c },
		"polling":  func(c client.WithWatch) client.Reader { return struct{ client.Reader }{c} },
	} {
		scenario(t, name, func(t *testing.T) {
			c := fakeClient(deployment("web"), configMap("settings"), ready("other"))
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			defer cancel()
			start, done := time.Now(), make(chan error)
			go func() {
				done <- resolver.New(reader(c), builtInMapper, defaults).Wait(ctx, idsOf(ready("web"), configMap("settings")))
			}()

			time.Sleep(9 * time.Second)
			web := deployment("web")
			must(c.Get(ctx, client.ObjectKeyFromObject(web), web))
			must(c.Status().Update(ctx, edited(web, available)))
			if err := <-done; err != nil || time.Since(start) < 9*time.Second || time.Since(start) > 11*time.Second {
				t.Errorf("%v after %s", err, time.Since(start))
			}
		})
	}
}

func TestEvents(t *testing.T) {
	scenario(t, "no identifiers give the summary alone", func(t *testing.T) {
		expect(t, "the aggregates", fmt.Sprint(aggregatesOf(resolver.New(fakeClient(), builtInMapper, defaults).WaitForStatus(t.Context(), nil))), "[Current]")
	})
	scenario(t, "the aggregate is Unknown until each resource is reported", func(t *testing.T) {
		r := resolver.New(fakeClient(), builtInMapper, resolver.Options{IgnoreNotFound: true})
		expect(t, "the aggregates", fmt.Sprint(aggregatesOf(r.WaitForStatus(t.Context(), idsOf(ready("a"), job("b"))))), "[Unknown Current Current]")
	})
	scenario(t, "an update that changes nothing is no event", func(t *testing.T) {
		w := newWorld(deployment("web"))
		r := w.waitFor(t, defaults, ready("web")).at(1)
		w.put(deployment("web"))
		expect(t, "the number of events", len(r.at(60).received()), 1)
	})
	scenario(t, "notices are events only on request", func(t *testing.T) {
		for asked, want := range map[bool]int{false: 0, true: 1} {
			w, notices := newWorld(deployment("web")).fail(errRefused, "Pod"), 0
			for _, event := range w.waitFor(t, resolver.Options{NoticeEvents: asked}, ready("web")).at(60).received() {
				if event.Type == resolver.NoticeEvent {
					notices++
				}
			}
			expect(t, "the number of notice events", notices, want)
		}
	})
}

func TestFetchAndResolve(t *testing.T) {
	statuses := func(results []resolver.ResourceResult) (text string) {
		for _, result := range results {
			text += fmt.Sprintf("%s=%s ", result.ResourceIdentifier.Name, result.Status)
		}
		return text
	}
	scenario(t, "it answers each identifier in order", func(t *testing.T) {
		failing := edited(job("c"), ended(batchv1.JobFailed))
		r := resolver.New(fakeClient(ready("a"), deployment("b"), failing), builtInMapper, defaults)
		homeless, nameless := edited(ready("e"), inNoNamespace), ready("")
		results := r.FetchAndResolve(t.Context(), idsOf(failing, deployment("b"), ready("a"), configMap("d"), ready("a"), homeless, nameless, widget("f", "")))
		expect(t, "the statuses", statuses(results), "c=Failed b=InProgress a=Current d=NotFound a=Current e=Unknown =Unknown f=NotFound ")
		expectText(t, results[5].Error.Error(), "a namespace is needed")
	})
	scenario(t, "a fetch error is Unknown for that resource alone", func(t *testing.T) {
		broken := errors.New("broken")
		c := interceptor.NewClient(fakeClient(ready("a"), ready("b")), interceptor.Funcs{
			Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
				if key.Name == "a" {
					return broken
				}
				return c.Get(ctx, key, object)
			},
		})
		results := resolver.New(c, builtInMapper, defaults).FetchAndResolve(t.Context(), idsOf(ready("a"), ready("b")))
		expect(t, "the statuses", statuses(results), "a=Unknown b=Current ")
		expect(t, "finding the error", errors.Is(results[0].Error, broken), true)
	})
	scenario(t, "so is an error of the status function, which alone decides", func(t *testing.T) {
		broken := errors.New("broken")
		r := resolver.New(fakeClient(ready("a"), edited(deployment("b"), unprobed)), builtInMapper, resolver.Options{
			StatusFunc: func(object *unstructured.Unstructured) (status.Verdict, error) {
				if object.GetName() == "a" {
					return status.Verdict{Status: status.Current}, broken
				}
				return status.Verdict{Status: status.Current}, nil
			},
		})
		results := r.FetchAndResolve(t.Context(), idsOf(ready("a"), ready("b")))
		expect(t, "the statuses", statuses(results), "a=Unknown b=Current ")
		expect(t, "finding the error", errors.Is(results[0].Error, broken), true)
	})
}

func TestWaitError(t *testing.T) {
	scenario(t, "it names the cause, and wraps the deadline", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := resolver.New(fakeClient(deployment("web")), builtInMapper, defaults).Wait(ctx, idsOf(ready("web"), ready("db")))
		expect(t, "the text", err.Error(), "timeout: deployment/web in shop: 0 of 1 updated pod available (and 1 more)")
		expect(t, "finding the deadline", errors.Is(err, context.DeadlineExceeded), true)
	})
	scenario(t, "a bad goal or selector ends the wait at once", func(t *testing.T) {
		badSelector := podsOfWeb(1)
		badSelector.Selector.Labels = "a in"
		for _, bad := range []target.Target{withGoal(ready("web"), "redy"), badSelector} {
			expectText(t, newWorld().wait(t, defaults, bad).ends(resolver.OutcomeError, 0).Err().Error(), "in shop")
		}
	})
}
