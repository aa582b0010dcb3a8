{{- if .Values.autoscaling.prometheus }}
{{- range $name, $service := .Values.services }}
{{- with $service.scaleOn }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels: {{- include "likewire.labels" $ | nindent 4 }}
spec:
  scaleTargetRef: { kind: {{ include "likewire.kind" $service }}, name: {{ $.Release.Name }}-{{ $name }} }
  minReplicaCount: {{ $service.replicas }}
  maxReplicaCount: {{ $service.most }}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ $.Values.autoscaling.prometheus | quote }}
        {{- if .lag }}
        # Every replica reports the lag of the whole service.
        query: max(likewire_lag_records{namespace="{{ $.Release.Namespace }}",component="{{ $name }}"})
        {{- else }}
        query: sum(likewire_open_streams{namespace="{{ $.Release.Namespace }}"})
        {{- end }}
        threshold: {{ .lag | default .streams | toJson | quote }}
{{- end }}
{{- end }}
{{- end }}
