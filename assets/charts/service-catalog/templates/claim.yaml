{{- if not (or .Values.etcd.servers .Values.storage.hostPath) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: catalog-apiserver
  namespace: {{ .Release.Namespace }}
  labels: {{- include "catalog.componentLabels" "apiserver" | nindent 4 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.storage.className }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.storage.size }}
{{- end }}
