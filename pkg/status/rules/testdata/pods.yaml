# "want" has the labels of all pods, the labels or image of the current ones, and how many of those are wanted.
argoproj.io/v1alpha1 Rollout:
  - {want: all(app=web) current(rollouts-pod-template-hash=b) x3, spec: &web {replicas: 3, selector: {matchLabels: {app: web}}}, status: {currentPodHash: b}}
  - {want: all() current(rollouts-pod-template-hash=b) x1, spec: {workloadRef: {name: web}}, status: {currentPodHash: b}}
  - {want: all(app=web) unknown, spec: *web}
  - {want: all(app=web) unknown, spec: *web, status: {currentPodHash: a, observedGeneration: "1"}}
  - {want: all(app=web) unknown, spec: *web, status: {currentPodHash: a, abort: true, phase: Progressing}}
apps.kruise.io/v1alpha1 CloneSet:
  - {want: all(app=web) current(pod-template-hash=b) x2, spec: *web, status: {updateRevision: my-web-b, expectedUpdatedReplicas: 2}}
apps.kruise.io/v1beta1 StatefulSet:
  - {want: all(app=web) current(controller-revision-hash=web-b) x1, spec: *web, status: {updateRevision: web-b, updatedReplicas: 1}}
apps.kruise.io/v1beta1 DaemonSet:
  - {want: all(app=web) current(controller-revision-hash=b) x2, spec: *web, status: {updateRevision: b, updatedNumberScheduled: 2}}
apps.kruise.io/v1alpha1 DaemonSet:
  - {want: all(app=web) current(controller-revision-hash=b) x0, spec: *web, status: {daemonSetHash: b}}
  - {want: all(app=web) unknown, spec: *web, status: {}}
postgresql.cnpg.io/v1 Cluster:
  - {want: "all(cnpg.io/cluster=example,cnpg.io/podRole=instance) current(pg:2) x3", spec: &pg {instances: 3, imageName: "pg:2"}, status: {image: "pg:2"}}
  - {want: "all(cnpg.io/cluster=example,cnpg.io/podRole=instance) unknown", spec: *pg, status: {image: "pg:1"}}
  - want: all(cnpg.io/cluster=example,cnpg.io/podRole=instance) current(pg:2) x0
    metadata: {annotations: {cnpg.io/hibernation: "on"}}
    spec: *pg
    status: {image: "pg:2"}
kafka.strimzi.io/v1 KafkaNodePool:
  - want: all(strimzi.io/cluster=main,strimzi.io/pool-name=example) current() x3
    metadata: {labels: {strimzi.io/cluster: main}}
    spec: {replicas: 3}
    status: {observedGeneration: 2}
kafka.strimzi.io/v1 KafkaConnect:
  - want: all(strimzi.io/cluster=example,strimzi.io/kind=KafkaConnect,strimzi.io/name=example-connect) current()
    status: {observedGeneration: 2}
serving.knative.dev/v1 Service:
  - want: all(serving.knative.dev/service=example) current(serving.knative.dev/revision=example-00002)
    status: {latestCreatedRevisionName: example-00002, conditions: [Ready=Unknown]}
  - want: all(serving.knative.dev/service=example) unknown
    status: {latestCreatedRevisionName: example-00001, conditions: [ConfigurationsReady=Unknown OutOfDate]}
serving.knative.dev/v1 Configuration:
  - want: all(serving.knative.dev/configuration=example) current(serving.knative.dev/revision=example-00002)
    status: {latestCreatedRevisionName: example-00002}
