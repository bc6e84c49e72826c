// Package helmtest writes records as Helm does, for the states that a real Helm passes too quickly to test.
package helmtest

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Record is one revision of the release shop, in the namespace shop.
type Record struct {
	Revision                      int
	Status, Description, Manifest string
	// Namespace is that of its objects, if it is not shop.
	Namespace string
	Began     time.Time
	Hooks     []Hook
}

// Hook has not run if Started is zero.
type Hook struct {
	Manifest, Phase string
	Started         time.Time
}

// With gives the record in another status.
func (r Record) With(status string) Record {
	r.Status = status
	return r
}

// Secret gives the record as it is stored.
func (r Record) Secret() *corev1.Secret {
	var hooks []map[string]any
	for _, hook := range r.Hooks {
		run := map[string]string{"started_at": stamp(hook.Started), "phase": hook.Phase}
		hooks = append(hooks, map[string]any{
			"path": "shop/templates/hook.yaml", "manifest": hook.Manifest, "last_run": run,
		})
	}
	info := map[string]string{"status": r.Status, "description": r.Description, "last_deployed": stamp(r.Began)}
	fields := map[string]any{"info": info, "namespace": cmp.Or(r.Namespace, "shop"), "manifest": r.Manifest, "hooks": hooks}
	text, _ := json.Marshal(fields) // It is all text.
	name := fmt.Sprintf("sh.helm.release.v1.shop.v%d", r.Revision)
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", Name: name, UID: types.UID(name + stamp(r.Began)),
			ResourceVersion: r.Status, CreationTimestamp: metav1.NewTime(r.Began),
			Labels: map[string]string{
				"owner": "helm", "name": "shop", "status": r.Status, "version": strconv.Itoa(r.Revision),
			},
		},
		Data: map[string][]byte{"release": Pack(text)},
	}
}

// stamp writes a zero time as Helm 3 does.
func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

// Pack encodes the JSON of a record.
func Pack(text []byte) []byte {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, _ = writer.Write(text) // A buffer takes all.
	_ = writer.Close()
	return base64.StdEncoding.AppendEncode(nil, zipped.Bytes())
}
