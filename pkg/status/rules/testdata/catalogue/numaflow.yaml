numaflow.numaproj.io/v1alpha1 Pipeline:
  - {want: Current, status: {phase: Running}}
  - {want: Current, spec: {lifecycle: {desiredPhase: Paused}}, status: {phase: Paused}}
  - {want: InProgress, spec: {lifecycle: {desiredPhase: Running}}, status: {phase: Paused}}
  - {want: Failed, says: upgrade failed, metadata: {labels: {numaplane.numaproj.io/progressive-result-state: failed}}, status: {phase: Running}}
numaplane.numaproj.io/v1alpha1 PipelineRollout:
  - {want: Current, spec: {}, status: {phase: Deployed, conditions: [ChildResourcesHealthy=True]}}
  - {want: InProgress, spec: {}, status: &paused {phase: Deployed, conditions: [ChildResourcesHealthy=Unknown, PipelinePausingOrPaused=True PipelinePaused]}}
  - {want: Current, spec: {pipeline: {spec: {lifecycle: {desiredPhase: Paused}}}}, status: *paused}
