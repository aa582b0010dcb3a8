# likewire on Kafka and Redis, behind one address. See docs/reference/deploy.md.
name: likewire

x-service: &service
  image: likewire:local
  pull_policy: never # the gateway's entry builds it for all of them
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  # Anonymous, so that --scale gives each replica its own. All of it can be rebuilt from Kafka.
  volumes: [/data]
  stop_grace_period: 20s
  depends_on: [kafka, redis]
  ulimits: { nofile: 65536 }
  healthcheck:
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8743/readyz')"]
    interval: 10s
    start_period: 2m
  environment:
    LIKEWIRE_OPERATOR_TOKEN: ${LIKEWIRE_OPERATOR_TOKEN:?set it to 32 random characters or more}
    LIKEWIRE_SECRETS_KEY: ${LIKEWIRE_SECRETS_KEY:?set it to 32 random characters or more, and keep a copy}
    LIKEWIRE_REDIS_PASSWORD: ${LIKEWIRE_REDIS_PASSWORD:?set it to a random password}
    LIKEWIRE_WEBFEED_NETWORKS: ${LIKEWIRE_WEBFEED_NETWORKS:-}
    LIKEWIRE_DATA: /data
    LIKEWIRE_HOST: 0.0.0.0
    LIKEWIRE_PORT: 8742
    LIKEWIRE_PRIVATE_HOST: 0.0.0.0
    LIKEWIRE_PRIVATE_PORT: 8743
    LIKEWIRE_KAFKA: kafka:9092
    LIKEWIRE_KAFKA_SECURITY: SASL_PLAINTEXT
    LIKEWIRE_KAFKA_SASL_MECHANISM: PLAIN
    LIKEWIRE_KAFKA_USERNAME: likewire
    LIKEWIRE_KAFKA_PASSWORD: ${LIKEWIRE_KAFKA_PASSWORD:?set it to random letters and digits}
    LIKEWIRE_REPLICATION: 1
    LIKEWIRE_REDIS: redis://redis:6379
    LIKEWIRE_SELECTION_URL: http://cascade-selection:8743
    LIKEWIRE_REPOSITORY_URL: http://keyword-repository:8743
    LIKEWIRE_NOTIFIER_URL: http://notifier:8743

services:
  front:
    image: nginx:1.28-alpine
    restart: unless-stopped
    ports: ["${LIKEWIRE_BIND:-127.0.0.1:8742}:8742"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    ulimits: { nofile: 65536 }
    depends_on: [gateway, notifier]

  gateway:
    <<: *service
    command: [likewire, run, gateway]
    build: { context: ., dockerfile: deploy/Dockerfile }
    pull_policy: build
  topic-identification: { <<: *service, command: [likewire, run, topic-identification] }
  document-extension: { <<: *service, command: [likewire, run, document-extension] }
  cascade-selection: { <<: *service, command: [likewire, run, cascade-selection] }
  keyword-repository: { <<: *service, command: [likewire, run, keyword-repository] }
  notifier: { <<: *service, command: [likewire, run, notifier] }
  collector: { <<: *service, command: [likewire, run, collector] }

  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    volumes: ["kafka:/var/lib/kafka/data"]
    # Setting one property drops all of the image's own, so every one that matters is here.
    environment:
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_NODE_ID: 1
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LISTENERS: BROKER://0.0.0.0:9092,CONTROLLER://0.0.0.0:9093
      KAFKA_ADVERTISED_LISTENERS: BROKER://kafka:9092,CONTROLLER://kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      # No port is published, but on Linux every user of the host can reach a container's address.
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: BROKER:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: BROKER
      KAFKA_SASL_ENABLED_MECHANISMS: PLAIN
      KAFKA_SASL_MECHANISM_INTER_BROKER_PROTOCOL: PLAIN
      KAFKA_SASL_MECHANISM_CONTROLLER_PROTOCOL: PLAIN
      KAFKA_LISTENER_NAME_BROKER_PLAIN_SASL_JAAS_CONFIG: &login >-
        org.apache.kafka.common.security.plain.PlainLoginModule required username="likewire"
        password="${LIKEWIRE_KAFKA_PASSWORD}" user_likewire="${LIKEWIRE_KAFKA_PASSWORD}";
      KAFKA_LISTENER_NAME_CONTROLLER_PLAIN_SASL_JAAS_CONFIG: *login
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 4
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # Text that was sent for encoding leaves the disk at the next of these checks.
      KAFKA_LOG_RETENTION_CHECK_INTERVAL_MS: 10000

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    # Only a cache: nothing is saved.
    command:
      - redis-server
      - --bind
      - 0.0.0.0
      - --save
      - ""
      - --maxmemory
      - 512mb
      - --maxmemory-policy
      - allkeys-lru
      - --requirepass
      - ${LIKEWIRE_REDIS_PASSWORD:?set it to a random password}

volumes:
  kafka:
