# A trial: docker compose up, then open Grafana at http://localhost:3000. See docs/tasks/install.md.
# Starting it accepts Microsoft's licence for SQL Server's Developer edition.
name: broadsheet

x-sqlserver: &sqlserver
  image: mcr.microsoft.com/mssql/server:2022-latest
  platform: linux/amd64
x-sqlcmd: &sqlcmd
  <<: *sqlserver
  entrypoint: [/opt/mssql-tools18/bin/sqlcmd, -S, sqlserver, -U, sa, -C, -b, -I, -i]
  environment: {SQLCMDPASSWORD: &password Trial-only-1}
  volumes: [./trial/sql:/sql:ro]
x-service: &service
  environment:
    KAFKA_BOOTSTRAP_SERVERS: kafka:9092
    BROADSHEET_RESOURCES: /resources
  volumes: [./trial/resources:/resources:ro]
  depends_on:
    kafka: {condition: service_healthy}
    setup: {condition: service_completed_successfully}

services:
  sqlserver:
    <<: *sqlserver
    environment: {ACCEPT_EULA: "Y", MSSQL_AGENT_ENABLED: "true", MSSQL_SA_PASSWORD: *password, SQLCMDPASSWORD: *password}
    ports: ["127.0.0.1:14330:1433"]
    healthcheck:
      # CDC cannot be enabled until SQL Server Agent has started.
      test:
        - CMD
        - /opt/mssql-tools18/bin/sqlcmd
        - -U
        - sa
        - -C
        - -b
        - -Q
        - >-
          IF NOT EXISTS (SELECT 1 FROM sys.dm_exec_sessions WHERE program_name LIKE 'SQLAgent%')
          THROW 50000, 'No Agent yet.', 1; EXEC msdb.dbo.sp_is_sqlagent_starting
      interval: 5s
      retries: 60
  setup:
    <<: *sqlcmd
    command: [/sql/setup.sql]
    depends_on:
      sqlserver: {condition: service_healthy}
  load:
    <<: *sqlcmd
    command: [/sql/load.sql]
    init: true
    restart: on-failure
    depends_on:
      setup: {condition: service_completed_successfully}

  kafka:
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "localhost:9092", --list]
      interval: 10s
      retries: 30

  capture:
    <<: *service
    build: {context: ., dockerfile: trial/Dockerfile, args: {SERVICE: capture}}
  distribution:
    <<: *service
    build: {context: ., dockerfile: trial/Dockerfile, args: {SERVICE: distribution}}
    ports: ["127.0.0.1:8470:8080"]
  apply:
    <<: *service
    build: {context: ., dockerfile: trial/Dockerfile, args: {SERVICE: apply}}

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./trial/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./k8s/monitoring/alerts.yaml:/etc/prometheus/alerts.yaml:ro
  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /dashboards/broadsheet-overview.json
    volumes:
      - ./trial/grafana/datasource.yaml:/etc/grafana/provisioning/datasources/broadsheet.yaml:ro
      - ./trial/grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/broadsheet.yaml:ro
      - ./k8s/monitoring/dashboards:/dashboards:ro
