{{- if .Values.certificates.create }}
{{- $name := "template-service-broker-tls" }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "labels" . | nindent 4 }}
type: kubernetes.io/tls
data:
  {{- with lookup "v1" "Secret" .Release.Namespace $name }}
  {{- toYaml .data | nindent 2 }}
  {{- else }}
  {{- $host := printf "template-service-broker.%s.svc" .Release.Namespace }}
  {{- /* The operator renews a certificate whose authority is named in this way. */}}
  {{- $ca := genCA (printf "%s authority" $host) 3650 }}
  {{- $cert := genSignedCert "template-service-broker" nil (list $host) 3650 $ca }}
  ca.crt: {{ b64enc $ca.Cert }}
  tls.crt: {{ b64enc $cert.Cert }}
  tls.key: {{ b64enc $cert.Key }}
  {{- end }}
{{- end }}
