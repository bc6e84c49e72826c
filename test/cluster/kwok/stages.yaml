apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: node-ready}
spec:
  resourceRef: {apiGroup: v1, kind: Node}
  selector:
    matchExpressions:
    - jq: {key: '.status.conditions.[] | select(.type == "Ready") | .status', operator: NotIn, values: ["True"]}
  steps:
  - patch:
      subresource: status
      root: status
      template: |
        conditions:
        {{ range NodeConditions }}
        - {type: {{ .type }}, status: {{ Quote .status }}, reason: {{ .reason }}, message: {{ Quote .message }},
           lastHeartbeatTime: {{ Quote Now }}, lastTransitionTime: {{ Quote Now }}}
        {{ end }}
        capacity: {cpu: "64", memory: 256Gi, ephemeral-storage: 1Ti, pods: "10000"}
        allocatable: {cpu: "64", memory: 256Gi, ephemeral-storage: 1Ti, pods: "10000"}
---
# Provisions a volume once the real controller asks for one, and leaves the binding to it.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: provision}
spec:
  resourceRef: {apiGroup: v1, kind: PersistentVolumeClaim}
  selector:
    matchAnnotations: {volume.kubernetes.io/storage-provisioner: sim/disk}
    matchExpressions:
    - jq: {key: .spec.volumeName, operator: DoesNotExist}
  steps:
  - apply:
      template: |
        apiVersion: v1
        kind: PersistentVolume
        metadata: {name: pvc-{{ .metadata.uid }}}
        spec:
          accessModes: {{ toJson .spec.accessModes }}
          capacity: {{ toJson .spec.resources.requests }}
          storageClassName: {{ .spec.storageClassName }}
          claimRef: {{ pick .metadata "namespace" "name" "uid" | toJson }}
          hostPath: {path: /simulated}
---
# Settles the pod's behaviour and the container that shows it.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: admit}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    - jq: {key: .metadata.deletionTimestamp, operator: DoesNotExist}
    - jq: {key: '.metadata.annotations["sim/state"]', operator: DoesNotExist}
    - jq: {key: '.metadata.annotations["sim/behaviour"]', operator: NotIn, values: [manual]}
  steps:
  - patch:
      subresource: status
      template: [[ include "creating" "subject.tmpl" "status.tmpl" ]]
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: stop}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    - jq: {key: .metadata.deletionTimestamp, operator: Exists}
    - jq: {key: .status.phase, operator: NotIn, values: [Succeeded, Failed]}
  delay:
    durationMilliseconds: 200
    durationFrom: {jq: {expression: '.metadata.annotations["sim/stop-after"]'}}
  steps:
  - patch:
      subresource: status
      template: [[ include "stopped" "subject.tmpl" "status.tmpl" ]]
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: remove}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    - jq: {key: .metadata.deletionTimestamp, operator: Exists}
    - jq: {key: .status.phase, operator: In, values: [Succeeded, Failed]}
  steps:
  - delete: true
[[- range $behaviour, $steps := . ]][[ range $i, $step := $steps ]]
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: [[ $behaviour ]]-[[ $i ]]}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchAnnotations: {sim/behaviour: [[ $behaviour ]]}
    matchExpressions:
    - jq: {key: .metadata.deletionTimestamp, operator: DoesNotExist}
    - jq:
        key: '.metadata.annotations["sim/state"]'
        operator: In
        values:
        [[- range .From ]]
        - [[ . ]]
        [[- end ]]
  delay:
    durationMilliseconds: [[ .After.Milliseconds ]]
    [[- with .After.Annotation ]]
    durationFrom: {jq: {expression: '.metadata.annotations["[[ . ]]"]'}}
    [[- end ]]
  steps:
  - patch:
      subresource: status
      template: [[ include .To "subject.tmpl" "status.tmpl" ]]
  [[- if warns .To ]]
  - apply:
      template: [[ include .To "subject.tmpl" "event.tmpl" ]]
  [[- end ]]
[[- end ]][[ end ]]
