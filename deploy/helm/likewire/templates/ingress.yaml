{{- with .Values.ingress }}
{{- if .host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $.Release.Name }}
  labels: {{- include "likewire.labels" $ | nindent 4 }}
  annotations: {{ toJson (merge (dict "nginx.ingress.kubernetes.io/use-regex" "true") .annotations) }}
spec:
  ingressClassName: {{ .className | quote }}
  tls:
    - { hosts: [{{ quote .host }}], secretName: {{ required "ingress.tlsSecret is needed" .tlsSecret | quote }} }
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          {{- /* It only saves a hop: the gateway passes these on where the controller knows no patterns. */}}
          {{- if eq .className "nginx" }}
          - path: /v1/subscriptions/[^/]+/(feed|events|socket)$
            pathType: ImplementationSpecific
            backend: { service: { name: {{ $.Release.Name }}-notifier, port: { name: public } } }
          {{- end }}
          - path: /
            pathType: Prefix
            backend: { service: { name: {{ $.Release.Name }}-gateway, port: { name: public } } }
{{- end }}
{{- end }}
