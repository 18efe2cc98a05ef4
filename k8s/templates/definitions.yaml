{{- /* Deleting a definition would delete its resources, so it outlasts the release. */ -}}
{{- range list "publications" "subscriptions" }}
{{- $definition := printf "base/generated/%s.yaml" . | $.Files.Get | fromYaml }}
---
{{ merge $definition (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) | toYaml }}
{{- end }}
