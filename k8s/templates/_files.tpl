{{/* The objects of a YAML text, as a JSON array. */}}
{{- define "broadsheet.objects" -}}
{{- $all := list -}}
{{- range splitList "\n---\n" . }}{{ $all = append $all (fromYaml .) }}{{ end -}}
{{- toJson $all -}}
{{- end }}

{{/* The services' environment, as JSON. */}}
{{- define "broadsheet.settings" -}}
{{- $kafka := .Values.kafka -}}
{{- $all := dict -}}
{{- range (ternary (list "base" "overlays/strimzi") (list "base") $kafka.strimzi.enabled) -}}
  {{- range (first (printf "%s/kustomization.yaml" . | $.Files.Get | fromYaml).configMapGenerator).literals -}}
    {{- $pair := splitn "=" 2 . }}{{ $_ := set $all $pair._0 $pair._1 -}}
  {{- end -}}
{{- end -}}
{{- if $kafka.strimzi.enabled -}}
  {{- $_ := set $all "KAFKA_BOOTSTRAP_SERVERS" (printf "%s-kafka-bootstrap.%s.svc:9093" $kafka.strimzi.cluster $kafka.strimzi.namespace) -}}
{{- end -}}
{{- with $kafka.bootstrapServers }}{{ $_ := set $all "KAFKA_BOOTSTRAP_SERVERS" . }}{{ end -}}
{{- with $kafka.replicationFactor }}{{ $_ := set $all "BROADSHEET_REPLICATION_FACTOR" (toString .) }}{{ end -}}
{{- if ne $kafka.topicPrefix "broadsheet" }}{{ $_ := set $all "BROADSHEET_TOPIC_PREFIX" $kafka.topicPrefix }}{{ end -}}
{{- with .Values.namespaces }}{{ $_ := set $all "BROADSHEET_NAMESPACES" (join "," .) }}{{ end -}}
{{- toJson (mergeOverwrite $all .Values.settings) -}}
{{- end }}
