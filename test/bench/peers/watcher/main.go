// Command watcher waits for the objects of a manifest file with the kstatus watcher.
package main

import (
	"context"

	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/cli-utils/pkg/kstatus/polling/event"
	"sigs.k8s.io/cli-utils/pkg/kstatus/watcher"
	"sigs.k8s.io/cli-utils/pkg/object"

	"github.com/kwait/kwait/test/bench/peers/peer"
)

func main() {
	peer.Main(func(ctx context.Context, c peer.Connection, ids object.ObjMetadataSet) (<-chan event.Event, error) {
		client, err := dynamic.NewForConfigAndClient(c.Config, c.HTTP)
		if err != nil {
			return nil, err
		}
		return watcher.NewDefaultStatusWatcher(client, c.Mapper).Watch(ctx, ids, watcher.Options{}), nil
	})
}
