{{- if .Values.hook.events }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-migrate
  annotations:
    helm.sh/hook: {{ .Values.hook.events }}
    helm.sh/hook-delete-policy: {{ .Values.hook.deletePolicy }}
spec:
  backoffLimit: 0
  template:
    metadata: {annotations: {{ toJson .Values.hook.annotations }}}
    spec: {restartPolicy: Never, containers: [{name: app, image: 'app:{{ .Values.hook.tag }}'}]}
{{- end }}
