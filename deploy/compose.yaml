# Kafka, PostgreSQL, an LRS and the connector, with simulated reading of the sample course.
# docs/deploy.md says how to start it. Only the LRS and the pages are published, and only on loopback.
name: lector

x-lector: &lector
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  restart: unless-stopped
  volumes:
    - data:/var/lib/lector
    - cache:/var/cache/lector
    - ../connector/sample/course:/courses/sample:ro
  environment:
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in deploy/.env}
    LECTOR_DB: postgresql://lector@postgres/lector
    LECTOR_KAFKA__SERVERS: kafka:9092
    LECTOR_LRS__URL: http://lrs:8080/xapi
    LECTOR_LRS__USERNAME: lector
    LECTOR_LRS__PASSWORD: ${LRS_SECRET:?set LRS_SECRET in deploy/.env}
    LECTOR_MATERIALS__ROOTS: '["/courses"]'
    LECTOR_WEB__STAGES: "false"
  depends_on:
    postgres: { condition: service_healthy }
    topic: { condition: service_completed_successfully }

services:
  lector:
    <<: *lector
    command: [run]

  web:
    <<: *lector
    command: [serve]
    ports: ["127.0.0.1:8000:8000"]

  # Further workers share the consumer group and the database, and never load the model.
  worker:
    <<: *lector
    command: [run, --stages, "ingest,derive,publish"]
    profiles: [scale]
    deploy: { replicas: 2 }

  sample:
    <<: *lector
    command: [simulate, /courses/sample, --topic, xapi, --days, "14", --truth, /tmp/truth.csv]
    restart: "no"
    healthcheck: { disable: true }

  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 15s
      retries: 10

  topic:
    image: apache/kafka:4.1.0
    entrypoint: [/opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092"]
    command: [--create, --if-not-exists, --topic, xapi, --partitions, "6"]
    depends_on:
      kafka: { condition: service_healthy }

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: lector
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in deploy/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, lector]
      interval: 5s
      retries: 20

  lrs:
    image: yetanalytics/lrsql:v0.9.11
    restart: unless-stopped
    environment:
      LRSQL_API_KEY_DEFAULT: lector
      LRSQL_API_SECRET_DEFAULT: ${LRS_SECRET:?set LRS_SECRET in deploy/.env}
      LRSQL_ADMIN_USER_DEFAULT: admin
      LRSQL_ADMIN_PASS_DEFAULT: ${LRS_ADMIN_PASSWORD:?set LRS_ADMIN_PASSWORD in deploy/.env}
      LRSQL_DB_NAME: db/lrsql.sqlite.db
    volumes: ["lrs:/lrsql/db"]
    ports: ["127.0.0.1:8080:8080"]

volumes:
  cache:
  # It holds the only copy of the decks that teachers uploaded. Back it up together with postgres.
  data:
  kafka:
  lrs:
  postgres:
