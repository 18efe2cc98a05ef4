image:
  # Each service's image is REPOSITORY/NAME-service.
  repository: localhost/broadsheet
  # By default the chart's version. That of the JVM's images ends in -jvm.
  tag: ""
  pullSecrets: []

kafka:
  # By default kafka.kafka.svc:9092, or with Strimzi that Kafka's TLS listener.
  bootstrapServers: ""
  # Installations that share a Kafka each need their own.
  topicPrefix: broadsheet
  # For new topics. By default the broker's, or with Strimzi 3.
  replicationFactor: null
  # A Secret whose keys are KAFKA_* variables, such as KAFKA_SASL_JAAS_CONFIG. It need not exist.
  loginSecret: broadsheet-kafka
  # TLS, and a SCRAM user for each service. overlays/strimzi/kustomization.yaml has the steps to take first.
  strimzi:
    enabled: false
    cluster: kafka
    namespace: kafka
    # False if you create the KafkaUsers yourself.
    createUsers: true

# Whose resources are served: by default the release's. With ["*"], capture and apply may read every Secret.
namespaces: []

# More of the services' environment, such as BROADSHEET_MAXIMUM_RETENTION or KAFKA_SECURITY_PROTOCOL.
settings: {}

# What is given under resources takes the place of that request or limit in base/generated.
capture: {replicas: 1, resources: {}}
distribution: {replicas: 1, resources: {}}
apply: {replicas: 1, resources: {}}

nodeSelector: {}
tolerations: []

# Scraping and alerts for the Prometheus Operator, and dashboards for Grafana's sidecar.
monitoring:
  enabled: false
  # Those that your Prometheus selects monitors and rules by.
  labels: {}
