{{- /* Templates are the user's data, so their namespaces outlive the release. */}}
{{- range list "templates" "openshift" }}
{{- $existing := lookup "v1" "Namespace" "" . }}
{{- if or (not $existing) (eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $existing) $.Release.Name) }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ . }}
  annotations:
    helm.sh/resource-policy: keep
{{- end }}
{{- end }}
