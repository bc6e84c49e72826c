// Package peer is the least that a command needs around a kstatus waiter: a client, the manifests and an exit code.
package peer

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"os"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/cli-utils/pkg/kstatus/polling/event"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/cli-utils/pkg/object"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// Connection is an unthrottled connection, with a mapper that discovers only the groups that it is asked for.
type Connection struct {
	Config *rest.Config
	HTTP   *http.Client
	Mapper meta.RESTMapper
}

// A Waiter starts to report on objects.
type Waiter func(context.Context, Connection, object.ObjMetadataSet) (<-chan event.Event, error)

// Main returns once all objects of the file that the first argument names are Current.
func Main(start Waiter) {
	if err := wait(start, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func wait(start Waiter, manifests string) error {
	ids, err := read(manifests)
	if err != nil {
		return err
	}
	connection, err := connect()
	if err != nil {
		return err
	}
	events, err := start(context.Background(), connection, ids)
	if err != nil {
		return err
	}
	// kstatus's own collector recounts all objects at each event, which would be measured in place of the waiter.
	pending := ids.ToMap()
	for e := range events {
		switch {
		case e.Type == event.ErrorEvent:
			return e.Error
		case e.Type != event.ResourceUpdateEvent:
		case e.Resource.Status == status.CurrentStatus:
			delete(pending, e.Resource.Identifier)
		default:
			pending[e.Resource.Identifier] = struct{}{}
		}
		if len(pending) == 0 {
			return nil
		}
	}
	return errors.New("the waiter stopped early")
}

func connect() (c Connection, err error) {
	if c.Config, err = clientcmd.BuildConfigFromFlags("", os.Getenv(clientcmd.RecommendedConfigPathEnvVar)); err != nil {
		return c, err
	}
	c.Config.QPS = -1
	if c.HTTP, err = rest.HTTPClientFor(c.Config); err != nil {
		return c, err
	}
	c.Mapper, err = apiutil.NewDynamicRESTMapper(c.Config, c.HTTP)
	return c, err
}

func read(path string) (object.ObjMetadataSet, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var ids object.ObjMetadataSet
	for decoder := yaml.NewYAMLOrJSONDecoder(file, 4096); ; {
		var manifest unstructured.Unstructured
		if err := decoder.Decode(&manifest); errors.Is(err, io.EOF) {
			return ids, nil
		} else if err != nil {
			return nil, err
		}
		ids = append(ids, object.UnstructuredToObjMetadata(&manifest))
	}
}
