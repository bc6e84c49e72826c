apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}-keys}
stringData: {password: {{ .Values.password }}}
{{- range until (int .Values.configMaps) }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ $.Release.Name }}-{{ . }}}
data: {mode: fast}
{{- end }}
