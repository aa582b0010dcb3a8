# Built from deploy/Dockerfile, and pushed where the cluster can pull it.
image: likewire:local
imagePullSecrets: []

# A Secret of yours, whose keys become variables. It must hold LIKEWIRE_OPERATOR_TOKEN and LIKEWIRE_SECRETS_KEY,
# and is the place for LIKEWIRE_KAFKA_PASSWORD and LIKEWIRE_REDIS_PASSWORD.
secret: likewire
# A Secret of PEM files, mounted at /certificates, for kafka_ca, kafka_certificate and redis_ca.
certificates: ""

# Any setting of docs/reference/settings.md.
settings:
  kafka: kafka:9092
  redis: redis://redis:6379
  partitions: 6
  replication: 3

# `scaleOn` is what one replica should have at most: records of lag, open streams, or both.
services:
  gateway: { replicas: 2 }
  topic-identification: { replicas: 2, most: 6, scaleOn: { lag: 200 } }
  document-extension: { replicas: 2, most: 6, scaleOn: { lag: 200 } }
  cascade-selection: { replicas: 2, most: 12, scaleOn: { lag: 200, streams: 20000 }, volume: 20Gi }
  keyword-repository: { replicas: 2 }
  notifier: { replicas: 2, most: 24, scaleOn: { streams: 10000 } }
  collector: { replicas: 2 }

storageClass: ""
# Each service may override these with its own `resources`.
resources:
  requests: { cpu: 250m, memory: 512Mi }
  limits: { memory: 2Gi }

autoscaling:
  # Needs KEDA, and a Prometheus that scrapes the pods and labels them with `namespace`. Empty keeps replicas fixed.
  prometheus: ""

ingress:
  # Empty makes no ingress. With a host, it is always TLS.
  host: ""
  className: nginx
  tlsSecret: likewire-tls
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"

networkPolicy:
  enabled: true
  # The namespaces that may reach the public port, and the private port for metrics.
  ingressNamespace: ingress-nginx
  monitoringNamespace: monitoring
