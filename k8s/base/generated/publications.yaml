# Generated from libs/resources. To update it, see docs/internals/testing.md.
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "publications.broadsheet.dev"
spec:
  group: "broadsheet.dev"
  names:
    kind: "Publication"
    categories:
    - "broadsheet"
    plural: "publications"
    shortNames:
    - "pub"
    singular: "publication"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      priority: 0
      type: "date"
    - description: "How many commands have been stored in all."
      jsonPath: ".status.commands"
      name: "Commands"
      priority: 0
      type: "integer"
    - jsonPath: ".status.conditions[0].reason"
      name: "Reason"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[0].status"
      name: "Ready"
      priority: 0
      type: "string"
    - description: "Retrying may pass by itself; Stopped needs a person."
      jsonPath: ".status.phase"
      name: "Phase"
      priority: 0
      type: "string"
    - description: "The last position that Kafka has stored."
      jsonPath: ".status.position"
      name: "Position"
      priority: 1
      type: "string"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        properties:
          spec:
            description: "Tables of one database, offered to Subscriptions."
            properties:
              articles:
                description: "The tables, views and routines. Subscribers get a copy\
                  \ of one that is added, and keep one that is removed."
                items:
                  properties:
                    columns:
                      description: "The columns to publish, with the key among them.\
                        \ By default all."
                      items:
                        type: "string"
                      minItems: 1
                      type: "array"
                    copy:
                      description: "What subscribers of the same engine get along\
                        \ with the table."
                      items:
                        enum:
                        - "Checks"
                        - "ForeignKeys"
                        - "Triggers"
                        type: "string"
                      type: "array"
                    delivery:
                      description: "How changes are made on subscribers. By default\
                        \ with plain statements."
                      properties:
                        delete:
                          description: "As for insert, or XCALL."
                          maxLength: 600
                          minLength: 1
                          type: "string"
                        insert:
                          description: "SQL, the default; or CALL, with a procedure\
                            \ of your own as SCHEMA.NAME or without."
                          maxLength: 600
                          minLength: 1
                          type: "string"
                        update:
                          description: "The same, or SCALL, MCALL or XCALL; or SPLIT,\
                            \ for a delete and an insert."
                          maxLength: 600
                          minLength: 1
                          type: "string"
                      type: "object"
                    exclude:
                      description: "For the name *, the names that it does not stand\
                        \ for. In these, * is any text."
                      items:
                        type: "string"
                      type: "array"
                    excludeColumns:
                      description: "Columns that are not published. For the name *,\
                        \ of whichever tables have them."
                      items:
                        type: "string"
                      type: "array"
                    filter:
                      description: "A SQL predicate that selects the rows, such as\
                        \ Region = 'EU'."
                      maxLength: 8000
                      minLength: 1
                      type: "string"
                    ignoreDeletes:
                      description: "Subscribers keep the rows that the publisher deletes."
                      type: "boolean"
                    kind:
                      description: "By default Table. The others are created on subscribers\
                        \ of the same engine."
                      enum:
                      - "Function"
                      - "Procedure"
                      - "Table"
                      - "View"
                      type: "string"
                    name:
                      description: "Exact, unquoted and case-sensitive; or * for all\
                        \ of its kind in the schema, present and future."
                      minLength: 1
                      type: "string"
                    oldValues:
                      description: "Updates and deletes carry the old values that\
                        \ were captured, for messages."
                      type: "boolean"
                    schema:
                      description: "Exact, unquoted and case-sensitive."
                      minLength: 1
                      type: "string"
                  required:
                  - "name"
                  - "schema"
                  type: "object"
                minItems: 1
                type: "array"
              capture:
                description: "How changes are read."
                properties:
                  every:
                    description: "For SnapshotDiff, the time between two readings,\
                      \ in s, m, h or d. By default 5m."
                    pattern: "^[1-9][0-9]{0,4}[smhd]$"
                    type: "string"
                  method:
                    description: "By default Cdc on SQL Server, and Log on PostgreSQL,\
                      \ which has neither Cdc nor ChangeTracking."
                    enum:
                    - "Cdc"
                    - "ChangeTracking"
                    - "Log"
                    - "SnapshotDiff"
                    - "Trigger"
                    type: "string"
                  scan:
                    default: "Server"
                    description: "Who moves the log into CDC's change tables: the\
                      \ server's job, or Broadsheet."
                    enum:
                    - "Broadsheet"
                    - "Server"
                    type: "string"
                  setup:
                    default: "Automatic"
                    description: "With Manual, Broadsheet runs no DDL on the publisher."
                    enum:
                    - "Automatic"
                    - "Manual"
                    type: "string"
                type: "object"
                x-kubernetes-validations:
                - message: "scan: Broadsheet needs method: Cdc"
                  rule: "self.scan == 'Server' || !has(self.method) || self.method\
                    \ == 'Cdc'"
                - message: "every needs method: SnapshotDiff"
                  rule: "!has(self.every) || (has(self.method) && self.method == 'SnapshotDiff')"
              conflictPolicy:
                description: "Which of two writes stands. By default LastWriterWins\
                  \ for PeerToPeer, Priority for Merge, and PublisherWins for queued\
                  \ updating."
                enum:
                - "HighestNodeWins"
                - "LastWriterWins"
                - "Priority"
                - "PublisherWins"
                - "Reinitialize"
                - "Stop"
                - "SubscriberWins"
                type: "string"
              conflictTracking:
                description: "For Merge. With Column, edits of different columns both\
                  \ survive. By default Row."
                enum:
                - "Column"
                - "Row"
                type: "string"
              identityRange:
                description: "How many values of each identity column and sequence\
                  \ a node has to itself."
                minimum: 100.0
                type: "integer"
              nodeId:
                description: "For PeerToPeer, a number that no other node has."
                maximum: 100.0
                minimum: 1.0
                type: "integer"
              paused:
                default: false
                description: "Stops reading; changes wait in the publisher."
                type: "boolean"
              publisher:
                description: "The database to publish from."
                properties:
                  secretName:
                    description: "A Secret in this namespace, with the label broadsheet.dev/role."
                    maxLength: 253
                    minLength: 1
                    type: "string"
                required:
                - "secretName"
                type: "object"
              schedule:
                description: "When to catch up and then disconnect, in cron's five\
                  \ fields. By default it runs continuously."
                maxLength: 200
                minLength: 1
                type: "string"
              snapshot:
                description: "How hard a snapshot may work the publisher."
                properties:
                  maxRowsPerSecond:
                    description: "A cap over all ranges. By default there is none."
                    maximum: 2.147483647E9
                    minimum: 1.0
                    type: "integer"
                  parallelism:
                    default: 4
                    description: "How many ranges are read at once, each on a connection\
                      \ of its own."
                    maximum: 32.0
                    minimum: 1.0
                    type: "integer"
                type: "object"
              timeZone:
                description: "The schedule's zone, such as Europe/Berlin. By default\
                  \ UTC."
                maxLength: 100
                minLength: 1
                type: "string"
              type:
                default: "Transactional"
                description: "With Snapshot, no changes are read: all rows are sent\
                  \ again, on the schedule or on request. With PeerToPeer and Merge,\
                  \ subscribers write too."
                enum:
                - "Merge"
                - "PeerToPeer"
                - "Snapshot"
                - "Transactional"
                type: "string"
            required:
            - "articles"
            - "publisher"
            type: "object"
            x-kubernetes-validations:
            - message: "nodeId goes with type: PeerToPeer, which needs it"
              rule: "has(self.nodeId) == (self.type == 'PeerToPeer')"
          status:
            properties:
              commands:
                description: "How many commands have been stored in all."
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
              notices:
                description: "Things to know that do not stop the stream."
                items:
                  type: "string"
                type: "array"
              observedGeneration:
                description: "The generation that the service is working to."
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
                description: "The last position that Kafka has stored."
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
              retentionSecondsLeft:
                description: "How long until the publisher may purge changes that\
                  \ Kafka lacks."
                type: "integer"
              synced:
                description: "The value of broadsheet.dev/sync, once all that was\
                  \ committed before it was set has been stored."
                type: "string"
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
