# Generated from libs/resources. To update it, see docs/internals/testing.md.
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "subscriptions.broadsheet.dev"
spec:
  group: "broadsheet.dev"
  names:
    kind: "Subscription"
    categories:
    - "broadsheet"
    plural: "subscriptions"
    shortNames:
    - "bsub"
    singular: "subscription"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      priority: 0
      type: "date"
    - description: "The name of a Publication in this namespace."
      jsonPath: ".spec.publication"
      name: "Publication"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[0].reason"
      name: "Reason"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[0].status"
      name: "Ready"
      priority: 0
      type: "string"
    - description: "How far the subscriber is behind the publisher."
      jsonPath: ".status.latencySeconds"
      name: "Latency"
      priority: 0
      type: "number"
    - description: "Retrying may pass by itself; Stopped needs a person."
      jsonPath: ".status.phase"
      name: "Phase"
      priority: 0
      type: "string"
    - description: "The last position that the subscriber has committed."
      jsonPath: ".status.position"
      name: "Position"
      priority: 1
      type: "string"
    - description: "Commands that are stored and not yet applied."
      jsonPath: ".status.undistributedCommands"
      name: "Undistributed"
      priority: 0
      type: "integer"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        properties:
          spec:
            description: "Keeps one database's copy of a Publication's tables current."
            properties:
              articles:
                description: "Those of the publication's tables, views and procedures\
                  \ that it takes. By default all."
                items:
                  properties:
                    name:
                      description: "The publisher's name, or * for all in the schema."
                      minLength: 1
                      type: "string"
                    schema:
                      description: "The publisher's schema."
                      minLength: 1
                      type: "string"
                  required:
                  - "name"
                  - "schema"
                  type: "object"
                type: "array"
              existingTables:
                default: "Fail"
                description: "What a snapshot does with a table that has rows. Replace\
                  \ deletes those in its share."
                enum:
                - "Fail"
                - "Replace"
                type: "string"
              hostName:
                description: "For a merge publication, what HOST_NAME() is in its\
                  \ filters."
                maxLength: 128
                minLength: 1
                type: "string"
              initialize:
                default: "Snapshot"
                description: "With None, the subscriber must have the rows already."
                enum:
                - "None"
                - "Snapshot"
                type: "string"
              link:
                description: "For writeBack: Immediate, the subscriber's linked server\
                  \ or postgres_fdw server that leads to the publisher."
                maxLength: 128
                minLength: 1
                type: "string"
              mappings:
                description: "Other names for schemas, tables and columns on the subscriber,\
                  \ and constant columns."
                items:
                  properties:
                    columns:
                      additionalProperties:
                        type: "string"
                      description: "The subscriber's name for each of the publisher's\
                        \ columns that has another."
                      type: "object"
                    constants:
                      additionalProperties:
                        type: "string"
                      description: "Columns that the publisher lacks, with the value\
                        \ that each of this subscription's rows gets. They join the\
                        \ key, and tell its rows from other subscriptions' in the\
                        \ same table."
                      type: "object"
                    name:
                      description: "The publisher's table. Without it, every table\
                        \ of the schema."
                      minLength: 1
                      type: "string"
                    schema:
                      description: "The publisher's schema."
                      minLength: 1
                      type: "string"
                    toName:
                      description: "The subscriber's table."
                      minLength: 1
                      type: "string"
                    toSchema:
                      description: "The subscriber's schema."
                      minLength: 1
                      type: "string"
                  required:
                  - "schema"
                  type: "object"
                type: "array"
              messages:
                description: "Sends changes as JSON, instead of writing them to tables."
                properties:
                  database:
                    description: "For format: Debezium, the name of the publisher's\
                      \ database in events and topics. By default the Publication's."
                    maxLength: 128
                    minLength: 1
                    type: "string"
                  format:
                    default: "Broadsheet"
                    description: "With Debezium, events are as its connector writes\
                      \ them, with their schemas."
                    enum:
                    - "Broadsheet"
                    - "Debezium"
                    type: "string"
                  service:
                    description: "A Service Broker service, reached through the subscriber."
                    maxLength: 120
                    minLength: 1
                    type: "string"
                  timePrecision:
                    description: "For format: Debezium, its time.precision.mode. With\
                      \ IsoString, dates and times are text, which holds any year.\
                      \ By default Adaptive."
                    enum:
                    - "Adaptive"
                    - "IsoString"
                    type: "string"
                  topic:
                    description: "A topic in Broadsheet's Kafka. The subscription\
                      \ then has no subscriber. With format: Debezium, what each table's\
                      \ topic starts with."
                    pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,248}$"
                    type: "string"
                type: "object"
                x-kubernetes-validations:
                - message: "give either topic or service"
                  rule: "has(self.topic) != has(self.service)"
                - message: "format: Debezium needs a topic"
                  rule: "!has(self.format) || self.format != 'Debezium' || has(self.topic)"
              names:
                default: "Keep"
                description: "With Lower or Snake, schemas, tables, columns and indexes\
                  \ get names that need no quotes: salesorderid or sales_order_id.\
                  \ A mapping's own are kept."
                enum:
                - "Keep"
                - "Lower"
                - "Snake"
                type: "string"
              onConflict:
                default: "Stop"
                description: "What happens at a missing row or a duplicate key."
                enum:
                - "Overwrite"
                - "Skip"
                - "Stop"
                type: "string"
              paused:
                default: false
                description: "Disconnects from the subscriber; commands wait in Kafka."
                type: "boolean"
              priority:
                description: "For a merge publication, which site wins a conflict:\
                  \ the higher. By default 0."
                maximum: 99.0
                minimum: 0.0
                type: "integer"
              publication:
                description: "The name of a Publication in this namespace."
                maxLength: 63
                minLength: 1
                type: "string"
              schedule:
                description: "When to catch up and then disconnect, in cron's five\
                  \ fields. By default it runs continuously."
                maxLength: 200
                minLength: 1
                type: "string"
              schema:
                default: "Follow"
                description: "With Columns, only the columns of the publisher's tables\
                  \ are followed, and not their defaults, keys, indexes, names or\
                  \ sequences."
                enum:
                - "Columns"
                - "Follow"
                type: "string"
              site:
                description: "Makes it a pull subscription, served only by an apply\
                  \ service that was started at this site."
                pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                type: "string"
              startAfter:
                description: "With initialize: None, the publisher's position that\
                  \ the subscriber's rows are from."
                maxLength: 100
                minLength: 1
                type: "string"
              subscriber:
                description: "The database to keep current. Required, except with\
                  \ messages.topic."
                properties:
                  secretName:
                    description: "A Secret in this namespace, with the label broadsheet.dev/role."
                    maxLength: 253
                    minLength: 1
                    type: "string"
                required:
                - "secretName"
                type: "object"
              timeZone:
                description: "The schedule's zone, such as Europe/Berlin. By default\
                  \ UTC."
                maxLength: 100
                minLength: 1
                type: "string"
              validation:
                description: "Compares the subscriber with the publisher at regular\
                  \ times."
                properties:
                  at:
                    description: "A time of day in UTC that they are counted from,\
                      \ such as 02:00. By default midnight."
                    pattern: "^([01][0-9]|2[0-3]):[0-5][0-9]$"
                    type: "string"
                  every:
                    description: "The time between two, in s, m, h or d, such as 24h."
                    pattern: "^[1-9][0-9]{0,4}[smhd]$"
                    type: "string"
                required:
                - "every"
                type: "object"
              writeBack:
                description: "Lets the subscriber of a transactional publication write:\
                  \ its writes queue for the publisher, or are made there at once."
                enum:
                - "Immediate"
                - "Queued"
                type: "string"
            required:
            - "publication"
            type: "object"
            x-kubernetes-validations:
            - message: "existingTables: Replace needs initialize: Snapshot"
              rule: "self.initialize != 'None' || self.existingTables != 'Replace'"
            - message: "startAfter needs initialize: None"
              rule: "!has(self.startAfter) || self.initialize == 'None'"
            - message: "give either subscriber or messages.topic"
              rule: "has(self.subscriber) != (has(self.messages) && has(self.messages.topic))"
            - message: "link goes with writeBack: Immediate, which needs it"
              rule: "has(self.link) == (has(self.writeBack) && self.writeBack == 'Immediate')"
          status:
            properties:
              catchUpSeconds:
                description: "How long it will take to catch up, if it is doing so."
                type: "integer"
              conditions:
                description: "Ready, whose reason and message give the cause and the\
                  \ remedy."
                items:
                  properties:
                    lastTransitionTime:
                      type: "string"
                    message:
                      type: "string"
                    observedGeneration:
                      type: "integer"
                    reason:
                      type: "string"
                    status:
                      type: "string"
                    type:
                      type: "string"
                  type: "object"
                type: "array"
              conflicts:
                description: "Commands that were skipped or that overwrote a row,\
                  \ and writes that lost to another node's. Each is in broadsheet.conflict."
                type: "integer"
              deletedRows:
                description: "Rows that a repair, a reload or a truncation has deleted.\
                  \ They are accounted for in broadsheet.conflict."
                type: "integer"
              deliveredCommands:
                description: "The number of the last command that the subscriber has\
                  \ committed."
                type: "integer"
              expiresAt:
                description: "When it expires, if it has been behind for long."
                type: "string"
              latencySeconds:
                description: "How far the subscriber is behind the publisher."
                type: "number"
              notices:
                description: "Things to know that do not stop the stream."
                items:
                  type: "string"
                type: "array"
              observedGeneration:
                description: "The generation that the service is working to."
                type: "integer"
              overwrittenRows:
                description: "Rows that a repair has overwritten. Their old values\
                  \ are in broadsheet.conflict."
                type: "integer"
              phase:
                description: "Retrying may pass by itself; Stopped needs a person."
                enum:
                - "Initializing"
                - "Paused"
                - "Pending"
                - "Replicating"
                - "Retired"
                - "Retrying"
                - "Scheduled"
                - "Stopped"
                type: "string"
              position:
                description: "The last position that the subscriber has committed."
                type: "string"
              remedies:
                description: "The commands that lead on from a fault, or from a mismatch."
                items:
                  type: "string"
                type: "array"
              requests:
                description: "How far each request in its annotations has come."
                items:
                  properties:
                    name:
                      description: "The annotation, without its prefix."
                      type: "string"
                    state:
                      description: "Seen once the rest of the status allows for it.\
                        \ Taken once a later value cannot cancel it."
                      enum:
                      - "Accepted"
                      - "Seen"
                      - "Taken"
                      type: "string"
                    value:
                      description: "Its value. That of skip is left out where values\
                        \ are hidden."
                      type: "string"
                  type: "object"
                type: "array"
              synced:
                description: "The value of its Publication's broadsheet.dev/sync,\
                  \ once all that was committed before it was set has been applied."
                type: "string"
              tables:
                description: "Its tables, by state."
                properties:
                  catchingUp:
                    description: "Tables that are taking the changes made meanwhile."
                    type: "integer"
                  copying:
                    description: "Tables that are being copied."
                    type: "integer"
                  differing:
                    description: "Tables whose last validation found rows that differ."
                    type: "integer"
                  pending:
                    description: "Tables that wait for a copy or a repair."
                    type: "integer"
                  removed:
                    description: "Tables that are no longer published."
                    type: "integer"
                  repairing:
                    description: "Tables that are being repaired."
                    type: "integer"
                  streaming:
                    description: "Tables that follow the publisher."
                    type: "integer"
                  underway:
                    description: "Up to 10 of those that are not yet streaming. The\
                      \ HTTP API lists all."
                    items:
                      properties:
                        activity:
                          description: "Its rows, changes, conflicts and last validation."
                          properties:
                            changesPerSecond:
                              description: "Over the last half minute to a minute."
                              type: "number"
                            conflicts:
                              description: "Its part of status.conflicts."
                              type: "integer"
                            deletes:
                              description: "Deletes that it has been sent."
                              type: "integer"
                            inserts:
                              description: "Inserts that it has been sent."
                              type: "integer"
                            lastChange:
                              description: "When the publisher committed its last\
                                \ change."
                              type: "string"
                            rows:
                              description: "The rows that its last copy or comparison\
                                \ counted, with the inserts and deletes since."
                              type: "integer"
                            updates:
                              description: "Updates that it has been sent."
                              type: "integer"
                            validation:
                              description: "Its last validation or repair."
                              properties:
                                differingRows:
                                  description: "Rows that are missing, extra or different."
                                  type: "integer"
                                finishedAt:
                                  description: "When it ended."
                                  type: "string"
                                repairedRows:
                                  description: "Rows that a repair corrected."
                                  type: "integer"
                              type: "object"
                          type: "object"
                        lagSeconds:
                          description: "How far it is behind the publisher."
                          type: "number"
                        rowsCopied:
                          description: "The rows that its copy or repair has read\
                            \ so far."
                          type: "integer"
                        rowsExpected:
                          description: "The publisher's estimate of its rows."
                          type: "integer"
                        state:
                          description: "Where it is in its life cycle."
                          enum:
                          - "CatchingUp"
                          - "Copying"
                          - "Pending"
                          - "Removed"
                          - "Repairing"
                          - "Streaming"
                          type: "string"
                        table:
                          description: "By the publisher's name."
                          type: "string"
                      type: "object"
                    type: "array"
                type: "object"
              trend:
                description: "Where its backlog is heading."
                enum:
                - "CatchingUp"
                - "FallingBehind"
                - "KeepingUp"
                type: "string"
              undistributedCommands:
                description: "Commands that are stored and not yet applied."
                type: "integer"
              validation:
                description: "The latest validation or repair."
                properties:
                  comparedRows:
                    description: "The publisher's rows that were compared."
                    type: "integer"
                  differingRows:
                    description: "Rows that are missing, extra or different."
                    type: "integer"
                  finishedAt:
                    description: "When it ended."
                    type: "string"
                  message:
                    description: "Why it failed, or what holds it up."
                    type: "string"
                  position:
                    description: "The position at which the last table was compared."
                    type: "string"
                  repairedRows:
                    description: "Rows that a repair corrected."
                    type: "integer"
                  request:
                    description: "The value of the annotation that asked for it, or\
                      \ the time that it was scheduled for."
                    type: "string"
                  result:
                    description: "After a repair, Match says that the rows were corrected."
                    enum:
                    - "Failed"
                    - "Match"
                    - "Mismatch"
                    - "Running"
                    type: "string"
                  sample:
                    description: "Up to 20 of the rows that differ, or were corrected."
                    items:
                      properties:
                        key:
                          description: "The row's key, where values are shown."
                          type: "string"
                        kind:
                          description: "What the subscriber's row is."
                          enum:
                          - "Different"
                          - "Extra"
                          - "Missing"
                          type: "string"
                        table:
                          description: "By the publisher's name."
                          type: "string"
                      type: "object"
                    type: "array"
                type: "object"
            type: "object"
        required:
        - "spec"
        type: "object"
        x-kubernetes-validations:
        - message: "the name may have at most 63 characters"
          rule: "size(self.metadata.name) <= 63"
    served: true
    storage: true
    subresources:
      status: {}
