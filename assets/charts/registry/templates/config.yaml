apiVersion: v1
kind: ConfigMap
metadata:
  name: registry
  namespace: {{ .Release.Namespace }}
  labels: {{- include "registry.labels" . | nindent 4 }}
data:
  config.yml: |
    version: 0.1
    log:
      level: info
      accesslog:
        disabled: true
    storage:
      filesystem:
        rootdirectory: /var/lib/registry
      delete:
        enabled: true
    http:
      addr: :5000
