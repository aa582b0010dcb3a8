{{- range $name, $service := .Values.services }}
{{- $labels := printf "%s\napp.kubernetes.io/component: %s" (include "likewire.labels" $) $name }}
---
apiVersion: apps/v1
kind: {{ include "likewire.kind" $service }}
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  {{- if not (and $service.scaleOn $.Values.autoscaling.prometheus) }}
  replicas: {{ $service.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      annotations:
        checksum/settings: {{ toJson $.Values.settings | sha256sum }}
        prometheus.io/scrape: "true"
        prometheus.io/port: "8743"
    spec:
      # Kubernetes would otherwise set variables that look like our settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      imagePullSecrets: {{ toJson $.Values.imagePullSecrets }}
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: { type: RuntimeDefault } }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- $labels | nindent 14 }}
      containers:
        - name: {{ $name }}
          image: {{ $.Values.image | quote }}
          command: [likewire, run, {{ $name }}]
          envFrom:
            - configMapRef: { name: {{ $.Release.Name }}-settings }
            - secretRef: { name: {{ $.Values.secret | quote }} }
          ports:
            - { name: public, containerPort: 8742 }
            - { name: private, containerPort: 8743 }
          # A replica opens its ports once Kafka answers.
          startupProbe: { httpGet: { path: /healthz, port: private }, periodSeconds: 5, failureThreshold: 120 }
          livenessProbe: { httpGet: { path: /healthz, port: private }, timeoutSeconds: 5, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /readyz, port: private }, timeoutSeconds: 5, periodSeconds: 5 }
          resources: {{ toJson ($service.resources | default $.Values.resources) }}
          securityContext: { readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: scratch, mountPath: /tmp }
            {{- if $.Values.certificates }}
            - { name: certificates, mountPath: /certificates, readOnly: true }
            {{- end }}
      volumes:
        - { name: scratch, emptyDir: {} }
        {{- if not $service.volume }}
        - { name: data, emptyDir: {} }
        {{- end }}
        {{- if $.Values.certificates }}
        - { name: certificates, secret: { secretName: {{ $.Values.certificates | quote }} } }
        {{- end }}
  {{- if $service.volume }}
  serviceName: {{ $.Release.Name }}-{{ $name }}
  podManagementPolicy: Parallel
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $.Values.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources: { requests: { storage: {{ $service.volume }} } }
  {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports:
    - { name: private, port: 8743 }
    {{- if has $name (list "gateway" "notifier" "keyword-repository") }}
    - { name: public, port: 8742 }
    {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- $labels | nindent 6 }}
{{- end }}
