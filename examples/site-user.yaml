# The Kafka login of a pull site. Replace SITE with its name, and repeat the last two rules for each
# publication that it subscribes to, with NAME.UID as this prints it:
#   kubectl get publication sales -o jsonpath='{.metadata.name}.{.metadata.uid}'
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: broadsheet-site-SITE
  labels: {strimzi.io/cluster: kafka}
spec:
  authentication: {type: scram-sha-512}
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: broadsheet.site.SITE.catalog}
        operations: [Read]
      - resource: {type: topic, name: broadsheet.site.SITE.ownership}
        operations: [Read]
      - resource: {type: topic, name: broadsheet.site.SITE.progress}
        operations: [Write]
      - resource: {type: group, name: broadsheet.site.SITE.apply}
        operations: [Read]
      - resource: {type: topic, name: broadsheet.commands.NAME.UID}
        operations: [Read]
      - resource: {type: topic, name: broadsheet.snapshot.NAME.UID., patternType: prefix}
        operations: [Read]
