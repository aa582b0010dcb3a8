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
    {{- range $measure, $threshold := . }}
    - type: prometheus
      metadata:
        serverAddress: {{ $.Values.autoscaling.prometheus | quote }}
        {{- if eq $measure "lag" }}
        # Every replica reports the lag of the whole service or, in cascade selection, of its own shards.
        query: max(likewire_lag_records{namespace="{{ $.Release.Namespace }}",component="{{ $name }}"})
        {{- else }}
        query: sum(likewire_open_streams{namespace="{{ $.Release.Namespace }}"})
        {{- end }}
        threshold: {{ $threshold | toJson | quote }}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
