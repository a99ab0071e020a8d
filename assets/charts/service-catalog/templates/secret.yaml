{{- if .Values.certificates.create }}
{{- include "catalog.loadTLS" . }}
apiVersion: v1
kind: Secret
metadata:
  name: catalog-apiserver-tls
  namespace: {{ .Release.Namespace }}
  labels: {{- include "catalog.componentLabels" "apiserver" | nindent 4 }}
type: kubernetes.io/tls
data: {{- toYaml .Values.tls | nindent 2 }}
{{- end }}
