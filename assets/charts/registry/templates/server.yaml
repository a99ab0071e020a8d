apiVersion: apps/v1
kind: Deployment
metadata:
  name: registry
  namespace: {{ .Release.Namespace }}
  labels: {{- include "registry.labels" . | nindent 4 }}
spec:
  # An upload that one registry began, another cannot finish.
  strategy:
    type: Recreate
  selector:
    matchLabels: {{- include "registry.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "registry.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum }}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 5
      {{- include "registry.pod" . | nindent 6 }}
      containers:
        - name: registry
          image: {{ .Values.image | quote }}
          imagePullPolicy: {{ .Values.imagePullPolicy }}
          {{- include "registry.container" . | nindent 10 }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          command: [registry, serve, /etc/registry/config.yml]
          env:
            # Or it keeps trying to send traces to a collector on its own host.
            - {name: OTEL_TRACES_EXPORTER, value: none}
          ports:
            - {name: registry, containerPort: 5000}
          startupProbe:
            httpGet: {path: /, port: registry}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /, port: registry}
            periodSeconds: 30
            timeoutSeconds: 10
          volumeMounts:
            - {name: config, mountPath: /etc/registry, readOnly: true}
            - {name: images, mountPath: /var/lib/registry}
      volumes:
        - name: config
          configMap: {name: registry}
        - name: images
          persistentVolumeClaim: {claimName: registry}
---
apiVersion: v1
kind: Service
metadata:
  name: registry
  namespace: {{ .Release.Namespace }}
  labels: {{- include "registry.labels" . | nindent 4 }}
spec:
  selector: {{- include "registry.labels" . | nindent 4 }}
  ports:
    - {name: registry, port: 5000, targetPort: registry}
