package kube

import (
	"io"
	"net/http"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
)

func TestFollowLogs(t *testing.T) {
	bubble(t, "outlasts the config's timeout", func(t *testing.T) {
		var asked string
		slow := roundTripFunc(func(r *http.Request) (*http.Response, error) {
			asked = r.URL.RequestURI()
			body, writer := io.Pipe()
			go func() {
				time.Sleep(time.Hour)
				_, _ = io.WriteString(writer, "a late line")
				writer.CloseWithError(r.Context().Err())
			}()
			return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
		})
		c := connect(t, &rest.Config{Host: host, Transport: slow, Timeout: time.Second})
		since := time.Date(2026, 1, 2, 4, 4, 5, 600, time.FixedZone("", 3600))
		log, err := c.FollowLogs(t.Context(), "shop", "web", LogOptions{Container: "app", Since: since})
		must(t, err)
		defer log.Close()
		if text, err := io.ReadAll(log); err != nil || string(text) != "a late line" {
			t.Errorf("got %q and %v", text, err)
		}
		const want = "/api/v1/namespaces/shop/pods/web/log" +
			"?container=app&follow=true&previous=false&sinceTime=2026-01-02T03%3A04%3A05Z&timestamps=true"
		if asked != want {
			t.Errorf("asked for %s", asked)
		}
	})
	bubble(t, "gives the server's refusal", func(t *testing.T) {
		_, err := through(t, answering(http.StatusForbidden, "no")).FollowLogs(t.Context(), "shop", "web", LogOptions{})
		if !apierrors.IsForbidden(err) {
			t.Errorf("got %v", err)
		}
	})
}
