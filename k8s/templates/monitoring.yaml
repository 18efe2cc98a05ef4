{{- if .Values.monitoring.enabled }}
{{- range list "scraping.yaml" "generated/rules.yaml" }}
{{- range printf "overlays/prometheus-operator/%s" . | $.Files.Get | include "broadsheet.objects" | fromJsonArray }}
{{- $object := . }}
{{- with $.Values.monitoring.labels }}{{ $_ := set $object.metadata "labels" . }}{{ end }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: broadsheet-dashboards
  labels: {grafana_dashboard: "1"}
data:
{{ (.Files.Glob "monitoring/dashboards/*.json").AsConfig | indent 2 }}
{{- end }}
