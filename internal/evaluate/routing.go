package evaluate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/serving"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/warning"
)

var (
	serviceKind       = schema.GroupKind{Kind: "Service"}
	ingressKind       = schema.GroupKind{Group: networkingv1.GroupName, Kind: "Ingress"}
	endpointSliceKind = schema.GroupKind{Group: discoveryv1.GroupName, Kind: "EndpointSlice"}
	// revisionKinds show the pod labels of a workload that has no pods.
	revisionKinds = []schema.GroupKind{
		{Group: appsv1.GroupName, Kind: "ReplicaSet"}, {Group: appsv1.GroupName, Kind: "ControllerRevision"},
	}
)

func (p *readPlan) addRouting() {
	switch kind := p.spec.ID.GroupKind; {
	case !p.spec.Goal.Ready():
	case kind == serviceKind:
		const purpose = "whether a Service selects any pod"
		p.add(resourceOf(podKind), true, purpose)
		for _, revisions := range revisionKinds {
			p.add(resourceOf(revisions), true, purpose)
		}
	case kind == ingressKind:
		p.add(resourceOf(serviceKind), true, "whether the backends of an Ingress exist")
	case kind.Group == "admissionregistration.k8s.io" && strings.HasSuffix(kind.Kind, "WebhookConfiguration"):
		const purpose = "whether a webhook has a ready endpoint"
		p.add(resourceOf(endpointSliceKind), false, purpose)
		p.add(resourceOf(serviceKind), false, purpose)
	}
}

// awaitWebhookEndpoints holds a configuration whose webhook would refuse the requests that it gets.
func (e *evaluation) awaitWebhookEndpoints(verdict status.Verdict) status.Verdict {
	routing := e.snapshot.links.routing
	if routing == nil || verdict.Status != status.Current {
		return verdict
	}
	// Every webhook is checked, even after the first problem, so that one watch can be planned for all of them.
	var problems []string
	isReading := false
	for _, hook := range routing.webhooks {
		if hook.Service.Name == "" || !hook.HasRules {
			continue
		}
		problem, known := e.endpointProblem(hook.Service)
		if !known {
			isReading = true
		} else if problem != "" {
			problems = append(problems, fmt.Sprintf("webhook %s calls %s", hook.Name, problem))
		}
	}
	switch {
	case len(problems) > 0:
		return inProgress(reason.NoEndpoints, problems[0])
	case isReading:
		return e.reading(verdict, "looking for the endpoints of its webhooks")
	default:
		return verdict
	}
}

// endpointProblem is empty if the Service can be called, or if kwait may not look.
func (e *evaluation) endpointProblem(service types.NamespacedName) (problem string, known bool) {
	labels := map[string]string{discoveryv1.LabelServiceName: service.Name}
	endpoints := watchAll(endpointSliceKind, service.Namespace, labels)
	switch access := e.watch(endpoints); {
	case access.State == Forbidden:
		e.needs.Notices = append(e.needs.Notices,
			"not allowed to read endpointslices, so the endpoints of webhooks are not checked; "+
				"`kwait rbac` prints the rights needed")
		e.warn(warning.Unread,
			"not allowed to read endpointslices, so the endpoints of service/"+service.Name+" were not checked")
		return "", true
	case access.State != Synced || access.KindMissing:
		return "", access.KindMissing
	}
	if slices.ContainsFunc(e.Related.Snapshots(endpoints), func(s *Snapshot) bool {
		routing := s.links.routing
		return routing != nil && *routing.endpoints == serving.Endpoints{Service: service.Name, HasReady: true}
	}) {
		return "", true
	}

	name := fmt.Sprintf("service/%s in %s", service.Name, service.Namespace)
	services := watchAll(serviceKind, service.Namespace, nil)
	state := e.watch(services).State
	switch found := e.servicesOf(services)[service.Name]; {
	case state == Syncing:
		return "", false
	case found != nil && found.IsExternal:
		return "", true
	case found == nil && state == Synced:
		return name + ", which does not exist", true
	default:
		return name + ", which has no ready endpoint", true
	}
}

func (e *evaluation) servicesOf(w Watch) map[string]*serving.Service {
	services := map[string]*serving.Service{}
	for _, s := range e.Related.Snapshots(w) {
		if s.links.routing != nil {
			services[s.ID.Name] = s.links.routing.service
		}
	}
	return services
}

type routingState struct {
	// checkedSince is when the workloads were first all ready. The check goes on from then, whatever they do.
	checkedSince time.Time
	// hasReads tells that the check has been run once ahead of that, so that its watches are open by then.
	hasReads bool
}

// warnOfDeadEnds warns of a Service that selects no pod, and of an Ingress whose backend is missing. It looks among the
// targets first, and reads more only if those do not settle it.
func (e *evaluation) warnOfDeadEnds() hold {
	routing := e.snapshot.links.routing
	if routing == nil {
		return hold{}
	}
	selects := routing.service != nil && len(routing.service.Selector) > 0
	if !selects && len(routing.routes) == 0 {
		return hold{}
	}
	others, state := e.consult(), &e.object.routing
	isDue := !state.checkedSince.IsZero() || others.unready == 0
	switch {
	case state.checkedSince.IsZero() && others.unread > 0:
		return hold{isReading: true}
	case !isDue && state.hasReads:
		return hold{}
	}

	var problem string
	var known bool
	if selects {
		problem, known = e.serviceProblem(routing.service, others)
	} else {
		problem, known = e.ingressProblem(routing.routes, others)
	}
	if !isDue {
		state.hasReads = known
		return hold{}
	}
	if state.checkedSince.IsZero() {
		state.checkedSince = e.Now
	}
	// A read that is slow or refused must not change the outcome.
	if !known && e.Phase == Waiting && e.isWithin(state.checkedSince, e.Policy.WarningRead) {
		return hold{reason.Reading, "looking for what it leads to", true}
	}
	e.warn(warning.LeadsNowhere, text.Clip(problem))
	return hold{}
}

// watchToWarn asks for a watch that can only bring a warning, so a pass does not wait for it. With --timeout=0 the pass
// does wait, since there is no later evaluation to use the answer.
func (e *evaluation) watchToWarn(kind schema.GroupKind, labels map[string]string) (Watch, ReadState) {
	w := watchAll(kind, e.ID.Namespace, labels)
	w.Keep, w.ExplainsOnly = All|Labelled, !e.Policy.Once
	return w, e.watch(w).State
}

func (e *evaluation) serviceProblem(service *serving.Service, others *directory) (problem string, known bool) {
	candidates := others.backendsWith(backendKey{namespace: e.ID.Namespace})
	for _, term := range service.Terms() {
		if found := others.backendsWith(backendKey{e.ID.Namespace, term}); len(found) < len(candidates) {
			candidates = found
		}
	}
	if service.Problem(candidates) == "" {
		return "", true
	}

	// The Service may select pods of a workload outside the wait, or ports that a webhook added to the pod template's.
	pods, state := e.watchToWarn(podKind, service.Selector)
	if state != Synced {
		return "", state != Syncing
	}
	backends := e.backendsOf(pods)
	if len(service.Selected(backends)) > 0 {
		return service.Problem(backends), true
	}

	backends = append(backends, others.backendsWith(backendKey{namespace: e.ID.Namespace})...)
	known = true
	for _, kind := range revisionKinds {
		revisions, state := e.watchToWarn(kind, nil)
		known = known && state != Syncing
		backends = append(backends, e.backendsOf(revisions)...)
	}
	// A template that matches, with no pod, is that of a workload at zero.
	if !known || len(service.Selected(backends)) > 0 {
		return "", known
	}
	return service.Problem(backends), true
}

// backendsOf leaves out all but the current revision of each workload.
func (e *evaluation) backendsOf(w Watch) []serving.Backend {
	snapshots := e.Related.Snapshots(w)
	latest := map[types.UID]int64{}
	for _, s := range snapshots {
		if history := s.links.history; history != nil {
			latest[history.owner] = max(latest[history.owner], history.number)
		}
	}
	var backends []serving.Backend
	for _, s := range snapshots {
		isOld := s.links.history != nil && s.links.history.number < latest[s.links.history.owner]
		if s.links.template != nil && !isOld {
			backends = append(backends, s.links.template.backend)
		}
	}
	return backends
}

func (e *evaluation) ingressProblem(routes []serving.Route, others *directory) (problem string, known bool) {
	services := others.services[e.ID.Namespace]
	if slices.ContainsFunc(routes, func(route serving.Route) bool { return services[route.Service] == nil }) {
		all, state := e.watchToWarn(serviceKind, nil)
		if state != Synced {
			return "", state != Syncing
		}
		services = e.servicesOf(all)
	}
	problems := make([]string, len(routes))
	for i, route := range routes {
		problems[i] = route.Problem(services)
	}
	return text.Clauses(slices.Compact(problems)...), true
}
