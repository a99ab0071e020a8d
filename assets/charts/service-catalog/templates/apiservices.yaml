{{- if .Values.apiServices.create }}
{{- $priorities := dict "v1beta1" 20 "v1alpha1" 10 }}
{{- range $version, $settings := .Values.apiServices.versions }}
{{- $caBundle := $settings.caBundle | default $.Values.apiServices.caBundle }}
{{- if not $caBundle }}
  {{- include "catalog.loadTLS" $ }}
  {{- $caBundle = get $.Values.tls "ca.crt" | required "set apiServices.caBundle, or first make the Secret catalog-apiserver-tls with a ca.crt" }}
{{- end }}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: {{ $version }}.servicecatalog.k8s.io
  labels: {{- include "catalog.labels" $ | nindent 4 }}
spec:
  group: servicecatalog.k8s.io
  version: {{ $version }}
  groupPriorityMinimum: 10000
  versionPriority: {{ get $priorities $version }}
  caBundle: {{ contains "-----BEGIN" $caBundle | ternary (b64enc $caBundle) $caBundle }}
  service:
    name: {{ $settings.service.name }}
    namespace: {{ $settings.service.namespace | default $.Release.Namespace }}
    port: 443
{{- end }}
{{- end }}
