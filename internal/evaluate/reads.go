package evaluate

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/workload"
)

// Read is something that a wait may read: one object, or with no name all of a resource.
type Read struct {
	Resource schema.GroupResource
	// An empty Namespace means the whole cluster.
	Namespace, Name string
	// ExplainsOnly tells that the read only explains a failure, so a good release passes without it.
	ExplainsOnly bool
	Purpose      string
}

// PodLogs is the resource of a container's log.
var PodLogs = schema.GroupResource{Resource: "pods/log"}

// Reads gives all that evaluating a target may come to need, as far as that is known with no cluster. It leaves out
// the custom kinds between a parent and its workloads. The tests hold the Needs of every evaluation within it.
func (p *Policy) Reads(spec *Spec) []Read {
	plan := &readPlan{Policy: p, spec: spec}
	plan.addOwn("", "the targets")
	switch {
	case spec.Goal.Delete():
		plan.addRemainingPods()
	case !spec.Goal.CreateOnly():
		plan.addEvidence()
		plan.addEvents()
		plan.addDeployer()
	}
	return plan.reads
}

type readPlan struct {
	*Policy
	spec  *Spec
	reads []Read
}

func (p *readPlan) addOwn(subresource, purpose string) {
	resource := schema.GroupResource{Group: p.spec.Kind.GVK.Group, Resource: p.spec.Kind.Plural + subresource}
	p.reads = append(p.reads, Read{resource, p.spec.ID.Namespace, p.spec.ID.Name, false, purpose})
}

// add is for the target's namespace.
func (p *readPlan) add(resource schema.GroupResource, explainsOnly bool, purpose string) {
	p.reads = append(p.reads, Read{resource, p.spec.ID.Namespace, "", explainsOnly, purpose})
}

func (p *readPlan) addFacts(resource workload.Resource, explainsOnly bool, purpose string) {
	info := resource.Info()
	read := Read{schema.GroupResource{Group: info.GVK.Group, Resource: info.Plural}, "", "", explainsOnly, purpose}
	switch {
	case info.Namespaced && p.spec.Kind.Namespaced:
		read.Namespace = p.spec.ID.Namespace
	case info.Namespaced:
		read.Namespace = FactsNamespace(p.spec.ID)
	}
	p.reads = append(p.reads, read)
}

func (p *readPlan) addRemainingPods() {
	descriptor := p.spec.descriptorOnDelete()
	if descriptor == nil {
		return
	}
	if p.spec.scalesPods() {
		p.addOwn("/scale", "the selector of their pods")
	}
	for _, read := range descriptor.ReadsOnDelete {
		purpose := "which pods belong to a target"
		if read.Resource == workload.Pods {
			purpose = "the pods that must be gone"
		}
		p.addFacts(read.Resource, false, purpose)
	}
}

func (p *readPlan) addEvidence() {
	kind := p.spec.ID.GroupKind
	if descriptor := workload.Describe(kind); descriptor != nil {
		p.addWorkload(descriptor, false)
		if history, has := historyKind(kind); has && descriptor.RollsOut && p.spec.Goal.Ready() {
			p.add(resourceOf(history), true, "whether a workload was rolled back")
		}
	}
	p.addRouting()
	if kind == claimKind {
		p.addFacts(workload.StorageClasses, false, "whether a claim waits for its first pod")
	}
	if p.spec.isScalable() && p.spec.Goal.Ready() {
		p.addOwn("/scale", "how many pods they want, and which")
		if p.spec.Kind.Namespaced {
			p.addFacts(workload.Pods, false, "the pods of custom kinds that scale")
			p.addWorkload(workload.DescribeCustom(), true)
		}
	}
	if p.followsOwned(p.spec) {
		p.addOwned()
	}
}

// addWorkload adds what a descriptor reads. A child's parent passes without any of it.
func (p *readPlan) addWorkload(descriptor *workload.Descriptor, isChild bool) {
	waitsForPods := descriptor.RollsOut && (p.Drain && p.spec.Goal.Ready() || p.StableFor > 0) && !isChild
	excusesNodes := descriptor.OnEveryNode && p.spec.Goal.Ready() && p.mayAssume()
	explainsOnly := !waitsForPods && (!excusesNodes || isChild)
	for _, read := range descriptor.Reads {
		switch read.Resource {
		case workload.Events:
		case workload.Claims:
			p.addFacts(read.Resource, true, "the claims that a pod waits for")
		case workload.Nodes:
			// Most operators run no DaemonSet, so a parent alone is no reason for a ClusterRole.
			if !isChild {
				p.addFacts(read.Resource, !excusesNodes, "whether a DaemonSet lags only on nodes that are down")
			}
		case workload.Pods:
			purpose := "why pods are not ready, and whether to fail early"
			if waitsForPods {
				purpose = "old pods and restarts, for --drain and --stable-for"
			} else if !explainsOnly {
				purpose = "the nodes where a DaemonSet lags"
			}
			p.addFacts(read.Resource, explainsOnly, purpose)
		default:
			p.addFacts(read.Resource, explainsOnly, "which pods are of the new revision")
		}
	}
	if len(descriptor.Reads) > 0 {
		purpose := "the last lines of a container that crashed"
		if p.FollowLogs {
			purpose = "the output of Jobs and of containers that crash"
		}
		p.add(PodLogs, true, purpose)
	}
}

func (p *readPlan) addOwned() {
	for _, kind := range parent.WorkloadKinds {
		p.add(resourceOf(kind), false, "the workloads that an operator makes of its resource")
		p.addWorkload(workload.Describe(kind), true)
	}
	for _, kind := range append(slices.Clone(parent.PodKinds), parent.JobKind) {
		p.add(resourceOf(kind), true, "what else an operator makes of its resource")
	}
	if rule := p.ruleFor(p.spec.ID.GroupKind); rule != nil {
		for _, kind := range rule.ExplainedBy {
			p.add(resourceOf(kind), true, "the resources that explain an operator's")
		}
	}
}

// resourceOf goes by the usual plural, for want of discovery.
func resourceOf(kind schema.GroupKind) schema.GroupResource {
	plural, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
	return plural.GroupResource()
}

func (p *readPlan) addEvents() {
	spec, kind := p.spec, p.spec.ID.GroupKind
	if kinds.OnlyExists(kind) && !spec.mayBeToken() && !spec.Goal.NeedsFields() && !p.Rules.HasUserRule(kind) {
		return // It is ready as soon as it is there.
	}
	mayBeRemoved := isJob(kind) && spec.Selector == nil && (spec.Manifest == nil || spec.hasTTL() || spec.ID.Name == "")
	if mayBeRemoved && spec.wantsOnlyReady() {
		p.addFacts(workload.Events, false, "how a Job ended that its TTL has removed")
	} else {
		p.addFacts(workload.Events, true, "what controllers and kubelets report")
	}
}

// addDeployer is for a parent whose source is not known, as with no cluster. Most often it is a GitRepository nearby.
func (p *readPlan) addDeployer() {
	kind := p.spec.ID.GroupKind
	if len(p.spec.Revisions) > 0 && (kind == parent.Kustomization || kind == parent.HelmRelease) {
		p.add(resourceOf(parent.GitRepository), true, "why a commit has not been applied")
	}
}
