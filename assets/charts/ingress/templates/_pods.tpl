{{/* The labels of every object. */}}
{{- define "ingress.labels" -}}
app.kubernetes.io/part-of: tsbup
app.kubernetes.io/name: ingress
{{- end }}

{{/* Where the pod runs, and as whom. */}}
{{- define "ingress.pod" -}}
enableServiceLinks: false
nodeSelector: {{- toYaml .Values.nodeSelector | nindent 2 }}
tolerations: {{- toYaml .Values.tolerations | nindent 2 }}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
{{- end }}

{{/* What a container may do. */}}
{{- define "ingress.container" -}}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end }}
