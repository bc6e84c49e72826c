package resolver_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/pkg/printer"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

// The release has 2,700 ConfigMaps and 300 Deployments, of which ten turn ready each second.
func TestTheJSONOfALargeReleaseIsSmall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const deployments, objects = 300, 3000
		w := newWorld()
		var manifests []string
		for i := range objects {
			name := fmt.Sprint("app-", i)
			if i < deployments {
				w.put(deployment(name))
				manifests = append(manifests, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: "+name+"}}")
			} else {
				w.put(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}})
				manifests = append(manifests, "{apiVersion: v1, kind: ConfigMap, metadata: {name: "+name+"}}")
			}
		}
		record := helmRecord(1, "deployed")
		record.Manifest = strings.Join(manifests, "\n---\n")
		w.put(record.Secret())
		go func() {
			for i := range deployments {
				time.Sleep(100 * time.Millisecond)
				w.put(ready(fmt.Sprint("app-", i)))
			}
		}()
		var out bytes.Buffer
		lines, events := printer.NewJSON(&out, printer.Options{}), make(chan resolver.Event)
		go resolver.New(w, w.mapper(), defaults).Run(t.Context(), []target.Target{shopRelease()}, events)
		for event := range events {
			must(lines.Print(event))
		}
		t.Log(out.Len(), "bytes")
		if out.Len() > 5e6 || !bytes.Contains(out.Bytes(), []byte(`"outcome":"met"`)) {
			t.Error("want a pass in 5 MB")
		}
	})
}
