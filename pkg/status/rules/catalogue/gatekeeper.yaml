- apiVersion: config.gatekeeper.sh/v1alpha1
  checked: v3.23.0
  noStatus: true
- apiVersion: syncset.gatekeeper.sh/v1alpha1
  checked: v3.23.0
  noStatus: true

# Each pod of Gatekeeper reports for itself. "enforced" stays true when a change is refused.
- apiVersion: templates.gatekeeper.sh/v1
  kind: ConstraintTemplate
  checked: v3.23.0
  checksGeneration: true
  current: |-
    status.created && size(status.byPod) > 0 &&
    status.byPod.all(p, p.observedGeneration == metadata.generation && size(p.?errors.orValue([])) == 0)
  message: &errors |-
    status.byPod.filter(p, has(p.errors)).map(p, p.errors[0].message).first().orValue('seen by %d of %d pods'.format([
      size(status.byPod.filter(p, p.observedGeneration == metadata.generation)), size(status.byPod)]))
- apiVersion: constraints.gatekeeper.sh/v1beta1
  checked: v3.23.0
  checksGeneration: true
  current: &enforced |-
    size(status.byPod) > 0 &&
    status.byPod.all(p, p.observedGeneration == metadata.generation && p.?enforced.orValue(false) &&
      size(p.?errors.orValue([])) == 0)
  message: *errors
- apiVersion: mutations.gatekeeper.sh/v1
  checked: v3.23.0
  checksGeneration: true
  current: *enforced
  message: *errors
