package status

func clusterStates() []kindStates {
	return []kindStates{
		{"v1", "PersistentVolumeClaim", claimStates()},
		{"v1", "PersistentVolume", []state{
			{name: "available", body: `status: {phase: Available}`, want: "Current/Available: available"},
			{name: "bound", body: `status: {phase: Bound}`, want: "Current/Bound: bound"},
			{name: "pending", body: `status: {phase: Pending}`, want: "InProgress/Pending: not yet available"},
			{name: "released", body: `status: {phase: Released}`, want: "InProgress/Released: released by its claim, and not available until reclaimed or spec.claimRef is cleared"},
			{name: "failed", body: `status: {phase: Failed, message: cannot recycle}`, want: "Failed/Failed: failed: cannot recycle"},
		}},
		{"v1", "Service", []state{
			{name: "cluster IP", body: `spec: {clusterIP: 10.0.0.1}`, want: "Current/Exists: exists"},
			{name: "headless", body: `spec: {clusterIP: None}`, want: "Current/Exists: exists"},
			{name: "external name", body: `spec: {type: ExternalName, externalName: db.example.com}`, want: "Current/Exists: exists"},
			{name: "node port", body: `spec: {type: NodePort}`, want: "Current/Exists: exists"},
			{name: "load balancer with a cluster IP alone", body: `spec: {type: LoadBalancer, clusterIP: 10.0.0.1}, status: {loadBalancer: {}}`, want: "InProgress/NoAddress: waiting for a load balancer address"},
			{name: "load balancer with an empty entry", body: `spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{}]}}`, want: "InProgress/NoAddress: waiting for a load balancer address"},
			{name: "load balancer with an IP", body: `spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}`, want: "Current/Ready: has address 192.0.2.1"},
			{name: "load balancer with a name", body: `spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{hostname: lb.example.com}]}}`, want: "Current/Ready: has address lb.example.com"},
			{name: "load balancer with external IPs", body: `spec: {type: LoadBalancer, externalIPs: [192.0.2.2]}`, want: "Current/Ready: has external IP 192.0.2.2"},
		}},
		{"networking.k8s.io/v1", "Ingress", ingressStates()},
		{"extensions/v1beta1", "Ingress", ingressStates()},
		{"v1", "Node", nodeStates()},
		{"autoscaling/v2", "HorizontalPodAutoscaler", []state{
			{name: "new", body: `metadata: {generation: 1}`, want: "Current/Exists: exists"},
			{name: "no metrics", body: `status: {conditions: [{type: AbleToScale, status: "True"}, {type: ScalingActive, status: "False", message: no metrics returned}]}`, want: "Current/Exists: exists", warning: "no metrics returned"},
			{name: "no target", body: `status: {conditions: [{type: AbleToScale, status: "False", message: web not found}]}`, want: "Current/Exists: exists", warning: "web not found"},
			{name: "no metrics for an older spec", body: `metadata: {generation: 2}, status: {observedGeneration: 1, conditions: [{type: ScalingActive, status: "False"}]}`, want: "Current/Exists: exists"},
			{name: "target at zero", body: `status: {conditions: [{type: ScalingActive, status: "False", reason: ScalingDisabled}, {type: ScalingLimited, status: "False"}]}`, want: "Current/Exists: exists"},
		}},
		{"autoscaling/v1", "HorizontalPodAutoscaler", []state{
			{name: "v1", body: `spec: {targetCPUUtilizationPercentage: 50}, status: {currentCPUUtilizationPercentage: 3}`, want: "Current/Exists: exists"},
			{name: "v1 with no metrics", body: `metadata: {annotations: {autoscaling.alpha.kubernetes.io/conditions: '[{"type":"ScalingActive","status":"False","message":"no metrics returned"}]'}}`,
				want: "Current/Exists: exists", warning: "no metrics returned"},
		}},
		{"policy/v1", "PodDisruptionBudget", budgetStates()},
		{"policy/v1beta1", "PodDisruptionBudget", budgetStates()},
		{"v1", "Secret", []state{
			{name: "opaque", body: `type: Opaque`, want: "Current/Exists: exists"},
			{name: "token not filled in", body: `type: kubernetes.io/service-account-token`, want: "InProgress/NoToken: waiting for its service-account token"},
			{name: "token filled in", body: `type: kubernetes.io/service-account-token, data: {token: c2VjcmV0}`, want: "Current/Ready: has its service-account token"},
		}},
		{"certificates.k8s.io/v1", "CertificateSigningRequest", []state{
			{name: "new", body: ``, want: "InProgress/Pending: waiting for approval"},
			{name: "approved", body: `status: {conditions: [{type: Approved, status: "True"}]}`, want: "InProgress/Pending: approved, waiting for its signer"},
			{name: "issued", body: `status: {certificate: Y2VydA==, conditions: [{type: Approved, status: "True"}]}`, want: "Current/Ready: issued"},
			{name: "denied", body: `status: {conditions: [{type: Denied, status: "True", reason: KubectlDeny, message: unknown node}]}`, want: "Failed/KubectlDeny: denied: unknown node"},
			{name: "approved but not signed", body: `status: {conditions: [{type: Approved, status: "True"}, {type: Failed, status: "True", message: bad usage}]}`, want: "Failed/Failed: not signed: bad usage"},
		}},
		{"storagemigration.k8s.io/v1beta1", "StorageVersionMigration", []state{
			{name: "running", body: `status: {conditions: [{type: Running, status: "True"}]}`, want: "InProgress/Running: not yet finished"},
			{name: "succeeded", body: `status: {conditions: [{type: Succeeded, status: "True"}]}`, want: "Current/Completed: completed"},
			{name: "failed", body: `status: {conditions: [{type: Failed, status: "True", message: no such resource}]}`, want: "Failed/Failed: failed: no such resource"},
		}},
		{"apiextensions.k8s.io/v1", "CustomResourceDefinition", definitionStates()},
		{"apiregistration.k8s.io/v1", "APIService", []state{
			{name: "new", body: ``, want: "InProgress/Unavailable: not available"},
			{name: "starting", body: `status: {conditions: [{type: Available, status: "False", message: no endpoints}]}`, want: "InProgress/Unavailable: not available: no endpoints"},
			{name: "available", body: `status: {conditions: [{type: Available, status: "True"}]}`, want: "Current/Available: available"},
		}},
		{"admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", webhookStates()},
		{"admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", webhookStates()},
	}
}

func claimStates() []state {
	const growing = `spec: {storageClassName: fast, resources: {requests: {storage: 2Gi}}}, status: {phase: Bound, capacity: {storage: 1Gi}`
	const atNode = `conditions: [{type: FileSystemResizePending, status: "True"}]`
	return []state{
		{name: "bound", body: `spec: {resources: {requests: {storage: 1Gi}}}, status: {phase: Bound, capacity: {storage: 1024Mi}}`, want: "Current/Bound: bound"},
		{name: "bound to a larger volume", body: `spec: {resources: {requests: {storage: 1Gi}}}, status: {phase: Bound, capacity: {storage: 5Gi}}`, want: "Current/Bound: bound"},
		{name: "bound by name to a smaller volume", body: `spec: {storageClassName: "", resources: {requests: {storage: 2Gi}}}, status: {phase: Bound, capacity: {storage: 1Gi}}`, want: "Current/Bound: bound"},
		{name: "saved with no capacity", body: `spec: {resources: {requests: {storage: 1Gi}}}, status: {phase: Bound}`, want: "Current/Bound: bound"},
		{name: "pending", body: `status: {phase: Pending}`, want: "InProgress/Unbound: not yet bound to a volume"},
		{name: "pending on a selected node", body: `metadata: {annotations: {volume.kubernetes.io/selected-node: n1}}, status: {phase: Pending}`, want: "InProgress/Provisioning: waiting for a volume for node n1"},
		{name: "pending on a named volume", body: `spec: {volumeName: pv}, status: {phase: Pending}`, want: "InProgress/Pending: not yet bound to volume pv"},
		{name: "lost", body: `spec: {volumeName: pv}, status: {phase: Lost}`, want: "Failed/Lost: lost its volume pv"},
		{name: "resize not yet noticed", body: growing + `}`, want: "InProgress/Resizing: resizing from 1Gi to 2Gi"},
		{name: "resizing", body: growing + `, conditions: [{type: Resizing, status: "True"}]}`, want: "InProgress/Resizing: resizing from 1Gi to 2Gi"},
		{name: "resize refused", body: growing + `, allocatedResourceStatuses: {storage: ControllerResizeInfeasible}, conditions: [{type: ControllerResizeError, status: "True", message: too large}]}`,
			want: "InProgress/Resizing: resizing from 1Gi to 2Gi: too large"},
		{name: "resize left to the node", body: growing + `, ` + atNode + `}`, want: "Current/Bound: bound; its file system is yet to grow to 2Gi on the node"},
		{name: "resize fails at the node", body: growing + `, allocatedResourceStatuses: {storage: NodeResizeInfeasible}, conditions: [{type: NodeResizeError, status: "True", message: bad file system}]}`,
			want: "Current/Bound: bound; its file system is yet to grow to 2Gi on the node", warning: "bad file system"},
		{name: "second resize while the first is at the node", body: growing + `, allocatedResources: {storage: 1500Mi}, ` + atNode + `}`, want: "InProgress/Resizing: resizing from 1Gi to 2Gi"},
	}
}

func ingressStates() []state {
	return []state{
		{name: "no address", body: `status: {loadBalancer: {}}`, want: "Current/Exists: exists, with no address; not every ingress controller publishes one"},
		{name: "no address, strict", body: ``, options: Options{Strict: true}, want: "InProgress/NoAddress: waiting for an address from an ingress controller"},
		{name: "address, strict", body: `status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}`, options: Options{Strict: true}, want: "Current/Ready: has address 192.0.2.1"},
	}
}

func nodeStates() []state {
	return []state{
		{name: "ready", body: `status: {conditions: [{type: DiskPressure, status: "False"}, {type: Ready, status: "True"}]}`, want: "Current/Ready: ready"},
		{name: "cordoned and under pressure", body: `spec: {unschedulable: true}, status: {conditions: [{type: MemoryPressure, status: "True"}, {type: Ready, status: "True"}, {type: DiskPressure, status: "True"}]}`,
			want: "Current/Ready: ready (cordoned, memory pressure, disk pressure)"},
		{name: "not ready", body: `status: {conditions: [{type: Ready, status: "False", message: no network plugin}, {type: NetworkUnavailable, status: "True"}]}`, want: "InProgress/NotReady: not ready: no network plugin (network unavailable)"},
		{name: "silent", body: `status: {conditions: [{type: Ready, status: Unknown, reason: NodeStatusUnknown}, {type: PIDPressure, status: Unknown}]}`, want: "InProgress/KubeletSilent: its kubelet stopped reporting"},
		{name: "never heard from", body: `status: {conditions: [{type: Ready, status: Unknown, reason: NodeStatusNeverUpdated}]}`, want: "InProgress/KubeletSilent: its kubelet never reported"},
		{name: "just registered", body: `status: {conditions: null}`, want: "InProgress/Pending: its kubelet has not reported yet"},
	}
}

func budgetStates() []state {
	return []state{
		{name: "observed, with no disruption allowed", body: seen("", "disruptionsAllowed: 0, currentHealthy: 0, desiredHealthy: 2"), want: "Current/Ready: seen by its controller"},
		{name: "new", body: `metadata: {generation: 1}, status: {disruptionsAllowed: 0}`, want: "InProgress/Stale: not yet seen by its controller"},
		{name: "stale", body: `metadata: {generation: 2}, status: {observedGeneration: 1}`, want: "InProgress/Stale: generation 2 not yet seen by its controller"},
		{name: "cannot be worked out", body: `metadata: {generation: 1}, status: {conditions: [{type: DisruptionAllowed, status: "False", reason: SyncFailed, message: no scale subresource}]}`,
			want: "InProgress/Stale: its controller cannot work out the budget: no scale subresource"},
	}
}

func definitionStates() []state {
	const conflict = `{type: NamesAccepted, status: "False", reason: PluralConflict, message: in use}`
	return []state{
		{name: "new", body: `status: {conditions: null}`, want: "InProgress/Pending: not yet established"},
		{name: "installing", body: `status: {conditions: [{type: NamesAccepted, status: "True"}, {type: Established, status: "False", reason: Installing}]}`, want: "InProgress/Pending: not yet established"},
		{name: "established", body: `metadata: {generation: 3}, status: {conditions: [{type: NamesAccepted, status: "True"}, {type: Established, status: "True"}]}`, want: "Current/Ready: established"},
		{name: "names in use", body: `status: {conditions: [` + conflict + `, {type: Established, status: "False"}]}`, want: "Failed/PluralConflict: its names are not accepted: in use"},
		{name: "new names in use", body: `status: {conditions: [{type: Established, status: "True"}, ` + conflict + `]}`, want: "Failed/PluralConflict: its names are not accepted: in use"},
		{name: "conflict of an older generation", body: `metadata: {generation: 2}, status: {conditions: [{type: NamesAccepted, status: "False", observedGeneration: 1}]}`, want: "InProgress/Stale: generation 2 not yet seen by its controller"},
		{name: "terminating", body: `status: {conditions: [{type: Established, status: "True"}, {type: Terminating, status: "True"}]}`, want: "Terminating/Deleting: being deleted"},
	}
}

func webhookStates() []state {
	const (
		service = `service: {name: hook, namespace: system}`
		ready   = "Current/Ready: no webhook is waiting for a caBundle"
	)
	bare := func(name string) string { return `{name: ` + name + `, clientConfig: {` + service + `}}, ` }
	return []state{
		{name: "no webhooks", body: ``, want: ready},
		{name: "injected", body: `webhooks: [{name: a, failurePolicy: Fail, clientConfig: {caBundle: Y2VydA==, ` + service + `}}]`, want: ready},
		{name: "failures ignored", body: `webhooks: [{name: a, failurePolicy: Ignore, clientConfig: {` + service + `}}]`, want: ready},
		{name: "called by URL", body: `webhooks: [{name: a, failurePolicy: Fail, clientConfig: {url: "https://example.com"}}]`, want: ready},
		{name: "one of two injected", body: `webhooks: [{name: a, clientConfig: {caBundle: Y2VydA==, ` + service + `}}, ` + bare("b") + `]`, want: "InProgress/NoCABundle: no caBundle yet in webhook b"},
		{name: "placeholder", body: `webhooks: [{name: a, failurePolicy: Fail, clientConfig: {caBundle: Cg==, ` + service + `}}]`, want: "InProgress/NoCABundle: no caBundle yet in webhook a"},
		{name: "many", body: `webhooks: [` + bare("a") + bare("b") + bare("c") + bare("d") + `]`, want: "InProgress/NoCABundle: no caBundle yet in webhooks a, b, c and others"},
	}
}
