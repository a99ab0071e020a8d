{{/*
Sets .Values.tls to the data of the serving Secret: what the cluster has, or
else new certificates. It is kept there so that every template sees the same.
The controller renews a certificate whose authority is named in this way.
*/}}
{{- define "catalog.loadTLS" -}}
{{- if not .Values.tls }}
  {{- $tls := dig "data" dict (lookup "v1" "Secret" .Release.Namespace "catalog-apiserver-tls") }}
  {{- if and (not $tls) .Values.certificates.create }}
    {{- $names := list (printf "catalog-apiserver.%s.svc" .Release.Namespace) }}
    {{- range .Values.apiServices.versions }}
      {{- $names = append $names (printf "%s.%s.svc" .service.name (.service.namespace | default $.Release.Namespace)) }}
    {{- end }}
    {{- $ca := genCA (printf "%s authority" (first $names)) 3650 }}
    {{- $cert := genSignedCert (first $names) nil (uniq $names) 3650 $ca }}
    {{- $tls = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $cert.Cert) "tls.key" (b64enc $cert.Key) }}
  {{- end }}
  {{- $_ := set .Values "tls" $tls }}
{{- end }}
{{- end }}
