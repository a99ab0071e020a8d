{{- define "labels" -}}
app.kubernetes.io/part-of: tsbup
app.kubernetes.io/name: template-service-broker
{{- end }}
