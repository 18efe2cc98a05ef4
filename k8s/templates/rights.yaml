{{- $own := printf "namespace: %q" .Release.Namespace -}}
{{- $everywhere := has "*" .Values.namespaces -}}
{{- $served := ternary (list .Release.Namespace) .Values.namespaces (or $everywhere (empty .Values.namespaces)) -}}

{{- /* A cluster role is bound in each namespace that is served, and in no other. */ -}}
{{- range $object := .Files.Get "base/rbac.yaml" | replace "namespace: broadsheet" $own | include "broadsheet.objects" | fromJsonArray }}
{{- range ternary $served (list "") (eq (dig "roleRef" "kind" "" $object) "ClusterRole") }}
{{- with . }}{{ $_ := set $object.metadata "namespace" . }}{{ end }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}

{{- if $everywhere }}
---
{{ .Files.Get "overlays/all-namespaces/rbac.yaml" | replace "namespace: broadsheet" $own }}
{{- end }}

{{- with .Values.kafka }}
{{- if and .strimzi.enabled .strimzi.createUsers }}
---
{{ $.Files.Get "overlays/strimzi/users.yaml"
  | replace "name: broadsheet." (printf "name: %s." .topicPrefix)
  | replace "strimzi.io/cluster: kafka" (printf "strimzi.io/cluster: %q" .strimzi.cluster) }}
{{- end }}
{{- end }}
