{{- $elect := gt (int .Values.replicas) 1 }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog-controller
  namespace: {{ .Release.Namespace }}
  labels: {{- include "catalog.componentLabels" "controller" | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  # An old controller may hold no lease, so it must be gone before a new one calls brokers.
  strategy:
    type: Recreate
  selector:
    matchLabels: {{- include "catalog.componentLabels" "controller" | nindent 6 }}
  template:
    metadata:
      labels: {{- include "catalog.componentLabels" "controller" | nindent 8 }}
    spec:
      serviceAccountName: catalog-controller
      {{- include "catalog.pod" . | nindent 6 }}
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      tolerations: {{- toYaml .Values.tolerations | nindent 8 }}
      containers:
        - name: controller
          {{- include "catalog.container" . | nindent 10 }}
          args:
            - serve
            - catalog-controller
            - --v={{ .Values.logLevel }}
            - --health-address=:8081
            - --certificate-namespace={{ .Release.Namespace }}
            - --catalog-host=catalog-apiserver.{{ .Release.Namespace }}.svc
            {{- if $elect }}
            - --leader-elect
            {{- end }}
            {{- range .Values.controller.args }}
            - {{ . | quote }}
            {{- end }}
          ports:
            - name: health
              containerPort: 8081
          startupProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 30
            timeoutSeconds: 10
