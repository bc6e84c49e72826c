package evaluate

import (
	"errors"
	"testing"

	"github.com/kwait/kwait/pkg/status"
)

func TestAssumptions(t *testing.T) {
	silent := moment{object: widget(""), want: status.InProgress}
	blocked := func(is bool) func(*scene) { return func(s *scene) { s.Peers.Blocked = is } }
	forbidden := func(s *scene) { s.Source = Access{State: Forbidden, Persistent: true, Err: errors.New("no rights")} }
	tell(t,
		story{"no status is assumed after the grace", widgets, nil, []moment{silent, {at: 30, want: status.Current, check: isAssumed}}},
		story{"never when strict", widgets, strict, []moment{silent, {at: 300, want: status.InProgress}}},
		story{"only once the others are done, and their operator has had the grace", widgets, blocked(true), []moment{
			silent, {at: 60, want: status.InProgress},
			{at: 70, change: func(s *scene) { s.Peers = PeerView{LastReady: s.Now} }, want: status.InProgress, requeue: 100},
			{at: 100, want: status.Current},
		}},
		story{"what only has to exist passes unread", configMaps, forbidden, []moment{{want: status.Current, check: isAssumed}}},
		story{"but not when strict", configMaps, all(forbidden, strict), []moment{{want: status.Unknown, says: "no rights"}}},
		story{"and nothing else does", deployments, forbidden, []moment{{want: status.Unknown}}},
	)
}
