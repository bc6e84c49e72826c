package kube

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (a *adapter) CanWatch() bool {
	_, ok := a.reader.(watcher)
	return ok
}

// Watch on a fake client supports only streaming lists, since that client cannot start from a version.
func (a *adapter) Watch(
	ctx context.Context, list client.ObjectList, opts ...client.ListOption,
) (watch.Interface, error) {
	reader, ok := a.reader.(watcher)
	if !ok {
		return nil, ErrUnsupported
	}
	readable := a.readableList(list)
	source, err := reader.Watch(ctx, readable, opts...)
	if err != nil {
		return nil, err
	}
	_, fake := source.(*watch.RaceFreeFakeWatcher)
	if !fake && readable == list {
		return source, nil
	}
	w := &adaptedWatch{adapter: a, list: list, options: new(client.ListOptions).ApplyOptions(opts), fake: fake}
	var initial []watch.Event
	if fake {
		// The watch is open before the list is made, so it misses nothing.
		if initial, err = w.initialEvents(ctx); err != nil {
			source.Stop()
			return nil, err
		}
	}
	events := make(chan watch.Event)
	w.ProxyWatcher = watch.NewProxyWatcher(events)
	go w.relay(ctx, initial, source, events)
	return w, nil
}

// adaptedWatch gives objects in the form that was asked for. For a fake client, which ignores a watch's options,
// it also sends the initial events and applies the selectors.
type adaptedWatch struct {
	*watch.ProxyWatcher

	adapter *adapter
	list    client.ObjectList
	options *client.ListOptions
	fake    bool
	// members are the objects that match a fake client's watch.
	members map[client.ObjectKey]bool
}

func (w *adaptedWatch) initialEvents(ctx context.Context) ([]watch.Event, error) {
	if w.options.Raw == nil || w.options.Raw.SendInitialEvents == nil {
		return nil, ErrUnsupported
	}
	objects, err := w.listMembers(ctx)
	if err != nil {
		return nil, err
	}
	w.members = map[client.ObjectKey]bool{}
	var events []watch.Event
	for _, object := range objects {
		w.members[client.ObjectKeyFromObject(object)] = true
		events = append(events, watch.Event{Type: watch.Added, Object: object})
	}
	bookmark := newItem(w.list, itemKind(w.list))
	bookmark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
	return append(events, watch.Event{Type: watch.Bookmark, Object: bookmark}), nil
}

func (w *adaptedWatch) listMembers(ctx context.Context) ([]client.Object, error) {
	list, _ := w.list.DeepCopyObject().(client.ObjectList)
	options := *w.options
	options.Raw = nil
	if err := w.adapter.List(ctx, list, &options); err != nil {
		return nil, err
	}
	return Items(list), nil
}

func (w *adaptedWatch) relay(
	ctx context.Context, pending []watch.Event, source watch.Interface, to chan<- watch.Event,
) {
	defer close(to)
	defer source.Stop()
	for {
		for _, event := range pending {
			select {
			case to <- event:
			case <-w.StopChan():
				return
			}
		}
		select {
		case event, open := <-source.ResultChan():
			if !open {
				return
			}
			var err error
			if pending, err = w.translate(ctx, event); err != nil {
				pending = []watch.Event{errorEvent(err)}
			}
		case <-w.StopChan():
			return
		}
	}
}

func errorEvent(err error) watch.Event {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		status = apierrors.NewInternalError(err)
	}
	return watch.Event{Type: watch.Error, Object: &status.ErrStatus}
}

// translate gives the event that a server would send in place of this one, if any.
func (w *adaptedWatch) translate(ctx context.Context, event watch.Event) ([]watch.Event, error) {
	if event.Type == watch.Error {
		return []watch.Event{event}, nil
	}
	object, err := w.convert(event.Object)
	if err != nil {
		return nil, err
	}
	event.Object = object
	if !w.fake {
		return []watch.Event{event}, nil
	}
	matches, err := w.matches(ctx, object)
	key := client.ObjectKeyFromObject(object)
	switch {
	case err != nil:
		return nil, err
	case matches && event.Type != watch.Deleted:
		w.members[key] = true
	case w.members[key]:
		event.Type = watch.Deleted
		delete(w.members, key)
	default:
		return nil, nil
	}
	return []watch.Event{event}, nil
}

func (w *adaptedWatch) convert(object runtime.Object) (client.Object, error) {
	converted := newItem(w.list, itemKind(w.list))
	if same, ok := object.(client.Object); ok && reflect.TypeOf(object) == reflect.TypeOf(converted) {
		return same, nil
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if loose, ok := converted.(runtime.Unstructured); ok {
		loose.SetUnstructuredContent(content)
	} else if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(content, converted)
	}
	if err != nil {
		return nil, fmt.Errorf("converting a %T: %w", object, err)
	}
	return converted, nil
}

func (w *adaptedWatch) matches(ctx context.Context, object client.Object) (bool, error) {
	if selector := w.options.LabelSelector; selector != nil && !selector.Matches(labels.Set(object.GetLabels())) {
		return false, nil
	}
	if name, named := selectedName(w.options); named {
		return object.GetName() == name, nil
	}
	if w.options.FieldSelector == nil || w.options.FieldSelector.Empty() {
		return true, nil
	}
	// Only the fake client's list knows its indexed fields.
	members, err := w.listMembers(ctx)
	key := client.ObjectKeyFromObject(object)
	return slices.ContainsFunc(members, func(m client.Object) bool { return client.ObjectKeyFromObject(m) == key }), err
}
