# Istio writes a status only with its analysis turned on, and for a few ambient
# features. What it wrote stays when that is turned off, so the generation tells nothing.
- apiVersion: networking.istio.io/v1
  checked: 1.30.0
  <<: &configuration
    noStatus: true
    ignoreGeneration: true
    inProgress: |-
      string(status.?observedGeneration.orValue(metadata.?generation.orValue(0))) == string(metadata.?generation.orValue(0)) &&
      status.?validationMessages.orValue([]).exists(m, m.?level.orValue('') == 'ERROR')
    message: |-
      status.validationMessages.filter(m, m.level == 'ERROR').map(m, 'analysis found ' + m.type.code).join(', ')
- apiVersion: security.istio.io/v1
  checked: 1.30.0
  <<: *configuration
- apiVersion: telemetry.istio.io/v1
  checked: 1.30.0
  <<: *configuration
- apiVersion: extensions.istio.io/v1alpha1
  checked: 1.30.0
  <<: *configuration
