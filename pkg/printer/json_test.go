package printer

import (
	"errors"
	"testing"
	"time"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// Scripts depend on these fields: add to them, but change none.
func TestJSON(t *testing.T) {
	var w wait
	everything := node("n", "b", status.Unknown, "a <b> ##[c]\n")
	everything.Rule, everything.Warning, everything.Selector = "Node", "cordoned", "all"
	everything.Error, everything.Removed, everything.Elapsed = errors.New("forbidden"), true, 1500*time.Millisecond
	last := withError(withSkipped(summary(resolver.OutcomeFailed, 38*time.Second, crashing()), "lb"), "stopped")
	last.Summary.Notices = []string{"connection lost"}
	events := []resolver.Event{w.change(everything), notice("connection lost"), last}
	for i := range events {
		events[i].Time = last.Time.In(time.FixedZone("east", 3600))
		events[i].AggregateStatus, events[i].Counts = last.AggregateStatus, last.Counts
	}
	const (
		common = `"time":"2030-01-02T03:04:05.000Z","aggregate":"Failed",` +
			`"counts":{"total":1,"current":0,"inProgress":0,"failed":1,"terminating":0,"notFound":0,"unknown":0},`
		cause = `"container app is crash-looping in 3 of 3 new pods: exit code 1, 2 restarts"`
	)
	expect(t, printed(t, NewJSON, Options{Color: true}, events...),
		`{"type":"resource",`+common+`"resource":{"group":"","kind":"Node","namespace":"","name":"n","status":"Unknown","reason":"",`+
			`"message":"a <b> #\u0023[c]\n","basis":"","source":"","elapsed":1.5,"rule":"Node","warning":"cordoned","error":"forbidden",`+
			`"zone":"b","selector":"all","removed":true}}`+"\n"+
			`{"type":"notice",`+common+`"notice":"connection lost"}`+"\n"+
			`{"type":"summary",`+common+`"outcome":"failed","elapsed":38,"error":"stopped","resources":[{"group":"apps","kind":"Deployment",`+
			`"namespace":"shop","name":"web","status":"Failed","reason":"CrashLoopBackOff","message":`+cause+`,"basis":"rule",`+
			`"source":"manifests/web.yaml:1","elapsed":38,"diagnosis":{"cause":`+cause+`,"pod":"web-78bd9b98b8-9x6tv","exitCode":1,`+
			`"logs":["starting","fatal: DATABASE_URL is not set"]}}],"skipped":[{"group":"","kind":"Service","namespace":"shop","name":"lb",`+
			`"reason":"kwait/skip is set","source":"lb.yaml:3"}],"notices":["connection lost"]}`+"\n")
}

func TestJSONListsAreNeverNull(t *testing.T) {
	expectParts(t, printed(t, NewJSON, Options{}, summary(resolver.OutcomeMet, 0)), `"resources":[],"skipped":[],"notices":[]}`)
}
