apiVersion: tsbup.dev/v1alpha1
kind: TemplateBroker
metadata:
  name: template-service-broker
  labels: {{- include "labels" . | nindent 4 }}
spec: {{- toYaml (.Values.broker | default dict) | nindent 2 }}
