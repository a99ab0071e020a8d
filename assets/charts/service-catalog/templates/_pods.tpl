{{/* The labels of every object. */}}
{{- define "catalog.labels" -}}
app.kubernetes.io/part-of: tsbup
app.kubernetes.io/name: service-catalog
{{- end }}

{{/* The labels of one component's objects. Takes the component's name. */}}
{{- define "catalog.componentLabels" -}}
{{ include "catalog.labels" . }}
app.kubernetes.io/component: {{ . }}
{{- end }}

{{/* What both pods' specs share. */}}
{{- define "catalog.pod" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
{{- with .Values.imagePullSecrets }}
imagePullSecrets: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* What both containers share. */}}
{{- define "catalog.container" -}}
image: {{ .Values.image | quote }}
imagePullPolicy: {{ .Values.imagePullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- with .Values.env }}
env: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.resources }}
resources: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
