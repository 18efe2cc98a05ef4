# Whoever can write to these topics can write to the subscribers.
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: broadsheet-capture
  labels: {strimzi.io/cluster: kafka}
spec:
  authentication: {type: scram-sha-512}
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: broadsheet.catalog}
        operations: [Create, Read]
      - resource: {type: topic, name: broadsheet.ownership}
        operations: [Create, Read]
      - resource: {type: topic, name: broadsheet.progress}
        operations: [Create, Write]
      - resource: {type: topic, name: broadsheet.log., patternType: prefix}
        operations: [Read, Write]
      - resource: {type: topic, name: broadsheet.snapshot., patternType: prefix}
        operations: [Read, Write]
      - resource: {type: transactionalId, name: broadsheet.log., patternType: prefix}
        operations: [Write]
      - resource: {type: transactionalId, name: broadsheet.snapshot., patternType: prefix}
        operations: [Write]
      - resource: {type: group, name: broadsheet.capture}
        operations: [Read]
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: broadsheet-distribution
  labels: {strimzi.io/cluster: kafka}
spec:
  authentication: {type: scram-sha-512}
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: broadsheet.catalog}
        operations: [AlterConfigs, Create, Read, Write]
      - resource: {type: topic, name: broadsheet.ownership}
        operations: [AlterConfigs, Create, Read]
      - resource: {type: topic, name: broadsheet.progress}
        operations: [AlterConfigs, Create, Read, Write]
      - resource: {type: topic, name: broadsheet.log., patternType: prefix}
        operations: [AlterConfigs, Create, Delete, Read]
      - resource: {type: topic, name: broadsheet.commands., patternType: prefix}
        operations: [AlterConfigs, Create, Delete, Read, Write]
      - resource: {type: topic, name: broadsheet.snapshot., patternType: prefix}
        operations: [AlterConfigs, Create, Delete]
      - resource: {type: topic, name: broadsheet.site., patternType: prefix}
        operations: [AlterConfigs, Create, Read, Write]
      - resource: {type: topic, name: broadsheet.position., patternType: prefix}
        operations: [AlterConfigs, Describe]
      - resource: {type: transactionalId, name: broadsheet.catalog}
        operations: [Write]
      - resource: {type: group, name: broadsheet.distribution}
        operations: [Read]
      - resource: {type: group, name: broadsheet.progress}
        operations: [Read]
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: broadsheet-apply
  labels: {strimzi.io/cluster: kafka}
spec:
  authentication: {type: scram-sha-512}
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: broadsheet.catalog}
        operations: [Create, Read]
      - resource: {type: topic, name: broadsheet.ownership}
        operations: [Create, Read]
      - resource: {type: topic, name: broadsheet.progress}
        operations: [Create, Write]
      - resource: {type: topic, name: broadsheet.commands., patternType: prefix}
        operations: [Read]
      - resource: {type: topic, name: broadsheet.snapshot., patternType: prefix}
        operations: [Read]
      - resource: {type: topic, name: broadsheet.position., patternType: prefix}
        operations: [Create, Delete, DescribeConfigs, Read, Write]
      - resource: {type: transactionalId, name: broadsheet.position., patternType: prefix}
        operations: [Write]
      # The topics that a subscription may send messages to.
      - resource: {type: topic, name: changes., patternType: prefix}
        operations: [Create, DescribeConfigs, Write]
      - resource: {type: group, name: broadsheet.apply}
        operations: [Read]
