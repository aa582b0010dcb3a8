{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "likewire.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "likewire.labels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: {{ .Values.networkPolicy.ingressNamespace | quote }} }
      ports: [{ port: 8742 }]
    - from:
        - podSelector:
            matchLabels: {{- include "likewire.labels" . | nindent 14 }}
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: {{ .Values.networkPolicy.monitoringNamespace | quote }} }
      ports: [{ port: 8743 }]
{{- end }}
