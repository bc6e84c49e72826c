# Numaplane records a failed progressive upgrade only in a label of the object that it tried.
- apiVersion: numaflow.numaproj.io/v1alpha1
  kinds: [Pipeline, MonoVertex, InterStepBufferService]
  failed: >-
    metadata.?labels[?'numaplane.numaproj.io/progressive-result-state'].orValue('') == 'failed'
