{{- if .Values.apiServices.create }}
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1beta1.metrics.k8s.io
  labels: {{- include "metrics-server.labels" . | nindent 4 }}
spec:
  group: metrics.k8s.io
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  caBundle: {{ required "set apiServices.caBundle" .Values.apiServices.caBundle }}
  service:
    name: metrics-server
    namespace: {{ .Release.Namespace }}
    port: 443
{{- end }}
