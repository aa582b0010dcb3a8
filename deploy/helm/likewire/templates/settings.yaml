apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
  labels: {{- include "likewire.labels" . | nindent 4 }}
data:
  LIKEWIRE_DATA: /data/replica
  LIKEWIRE_HOST: 0.0.0.0
  LIKEWIRE_PORT: "8742"
  LIKEWIRE_PRIVATE_HOST: 0.0.0.0
  LIKEWIRE_PRIVATE_PORT: "8743"
  LIKEWIRE_SELECTION_URL: http://{{ .Release.Name }}-cascade-selection:8743
  LIKEWIRE_REPOSITORY_URL: http://{{ .Release.Name }}-keyword-repository:8743
  LIKEWIRE_NOTIFIER_URL: http://{{ .Release.Name }}-notifier:8743
  {{- range $name, $value := .Values.settings }}
  {{- /* Through JSON, or a large number would be written with an exponent. */}}
  LIKEWIRE_{{ upper $name }}: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
  {{- end }}
