{{- $settings := include "broadsheet.settings" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: broadsheet-settings
data: {{ $settings }}

{{- range $service := list "capture" "distribution" "apply" }}
{{- $own := get $.Values $service }}
{{- $deployment := printf "base/generated/%s.yaml" $service | $.Files.Get | fromYaml }}
{{- $pod := $deployment.spec.template.spec }}
{{- $container := first $pod.containers }}

{{- /* Each step of this patch adds a field to the pod or its container, or an entry to envFrom. */}}
{{- range $.Files.Get "base/pods.yaml" | replace "broadsheet-kafka" $.Values.kafka.loginSecret | fromYamlArray }}
  {{- if hasSuffix "/envFrom/-" .path }}
    {{- $_ := set $container "envFrom" (append $container.envFrom .value) }}
  {{- else }}
    {{- $_ := set (ternary $container $pod (contains "/containers/0/" .path)) (base .path) .value }}
  {{- end }}
{{- end }}

{{- if $.Values.kafka.strimzi.enabled }}
  {{- $logins := $.Files.Get "overlays/strimzi/logins.yaml" | replace "kafka-cluster-ca-cert" (printf "%s-cluster-ca-cert" $.Values.kafka.strimzi.cluster) }}
  {{- range include "broadsheet.objects" $logins | fromJsonArray }}
    {{- if eq .metadata.name $deployment.metadata.name }}
      {{- $_ := set $container "env" (concat (first .spec.template.spec.containers).env $container.env) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- $_ := set $container "image" (printf "%s/%s-service:%s" $.Values.image.repository $service (default $.Chart.Version $.Values.image.tag)) }}
{{- $_ := mergeOverwrite $container.resources $own.resources }}
{{- $_ := set $deployment.spec "replicas" $own.replicas }}
{{- $_ := unset $deployment.metadata.labels "app.kubernetes.io/managed-by" }}
{{- $_ := set $deployment.spec.template.metadata.annotations "broadsheet.dev/settings" (sha256sum $settings) }}
{{- with $.Values.nodeSelector }}{{ $_ := set $pod "nodeSelector" . }}{{ end }}
{{- with $.Values.tolerations }}{{ $_ := set $pod "tolerations" . }}{{ end }}
{{- range $.Values.image.pullSecrets }}
  {{- $_ := set $pod "imagePullSecrets" (append (default list $pod.imagePullSecrets) (dict "name" .)) }}
{{- end }}
---
{{ toYaml $deployment }}
{{- end }}
---
{{ .Files.Get "base/disruption-budgets.yaml" }}
---
{{ .Files.Get "base/network-policy.yaml" }}
