{{- define "likewire.labels" -}}
app.kubernetes.io/name: likewire
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "likewire.kind" -}}
{{ if .volume }}StatefulSet{{ else }}Deployment{{ end }}
{{- end }}
