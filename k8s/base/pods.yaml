# What every pod needs and Quarkus has no setting for.
- op: add
  path: /spec/template/spec/securityContext
  value:
    runAsNonRoot: true
    runAsUser: 10001
    seccompProfile: {type: RuntimeDefault}
- op: add
  path: /spec/template/spec/containers/0/securityContext
  value:
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL]}
    readOnlyRootFilesystem: true
- op: add
  path: /spec/template/spec/volumes
  value: [{name: scratch, emptyDir: {sizeLimit: 20Gi}}]
- op: add
  path: /spec/template/spec/containers/0/volumeMounts
  value: [{name: scratch, mountPath: /tmp}]
# Kafka's credentials, if it takes any.
- op: add
  path: /spec/template/spec/containers/0/envFrom/-
  value: {secretRef: {name: broadsheet-kafka, optional: true}}
# The HTTP API's token, if there is one. Only distribution uses it.
- op: add
  path: /spec/template/spec/containers/0/envFrom/-
  value: {secretRef: {name: broadsheet-api, optional: true}}
# A Service named kafka would otherwise put KAFKA_ variables among the settings.
- op: add
  path: /spec/template/spec/enableServiceLinks
  value: false
- op: add
  path: /spec/template/spec/topologySpreadConstraints
  value:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector: {matchLabels: {app.kubernetes.io/part-of: broadsheet}}
      matchLabelKeys: [app.kubernetes.io/name]
