apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: registry
  namespace: {{ .Release.Namespace }}
  labels: {{- include "registry.labels" . | nindent 4 }}
  annotations:
    # The images are there again when the registry is.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.storage.className }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.storage.size }}
