// Command poller waits for the objects of a manifest file with the kstatus poller.
package main

import (
	"context"
	"time"

	"sigs.k8s.io/cli-utils/pkg/kstatus/polling"
	"sigs.k8s.io/cli-utils/pkg/kstatus/polling/event"
	"sigs.k8s.io/cli-utils/pkg/object"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/test/bench/peers/peer"
)

func main() {
	peer.Main(func(ctx context.Context, c peer.Connection, ids object.ObjMetadataSet) (<-chan event.Event, error) {
		reader, err := client.New(c.Config, client.Options{HTTPClient: c.HTTP, Mapper: c.Mapper})
		if err != nil {
			return nil, err
		}
		poller := polling.NewStatusPoller(reader, c.Mapper, polling.Options{})
		return poller.Poll(ctx, ids, polling.PollOptions{PollInterval: time.Second}), nil
	})
}
