# likewire on Kafka and Redis, behind one address. See docs/deploy.md.
name: likewire

x-service: &service
  image: likewire:local
  pull_policy: build
  build: { context: ., dockerfile: deploy/Dockerfile }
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
    LIKEWIRE_REDIS_PASSWORD: ${LIKEWIRE_REDIS_PASSWORD:?set it to a random password}
    LIKEWIRE_DATA: /data
    LIKEWIRE_HOST: 0.0.0.0
    LIKEWIRE_PORT: 8742
    LIKEWIRE_PRIVATE_HOST: 0.0.0.0
    LIKEWIRE_PRIVATE_PORT: 8743
    LIKEWIRE_KAFKA: kafka:9092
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

  gateway: { <<: *service, command: [likewire, run, gateway] }
  topic-identification: { <<: *service, command: [likewire, run, topic-identification] }
  document-extension: { <<: *service, command: [likewire, run, document-extension] }
  cascade-selection: { <<: *service, command: [likewire, run, cascade-selection] }
  keyword-repository: { <<: *service, command: [likewire, run, keyword-repository] }
  notifier: { <<: *service, command: [likewire, run, notifier] }

  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    volumes: ["kafka:/var/lib/kafka/data"]
    # Setting one property drops all of the image's own, so every one that matters is here.
    environment:
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_NODE_ID: 1
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LISTENERS: PLAINTEXT://0.0.0.0:9092,CONTROLLER://0.0.0.0:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092,CONTROLLER://kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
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
