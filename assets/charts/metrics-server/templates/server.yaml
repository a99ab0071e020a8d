apiVersion: apps/v1
kind: Deployment
metadata:
  name: metrics-server
  namespace: {{ .Release.Namespace }}
  labels: {{- include "metrics-server.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "metrics-server.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "metrics-server.labels" . | nindent 8 }}
    spec:
      serviceAccountName: metrics-server
      {{- include "metrics-server.pod" . | nindent 6 }}
      containers:
        - name: metrics-server
          image: {{ .Values.image | quote }}
          imagePullPolicy: {{ .Values.imagePullPolicy }}
          {{- include "metrics-server.container" . | nindent 10 }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          args:
            - --secure-port=10250
            - --tls-cert-file=/tls/tls.crt
            - --tls-private-key-file=/tls/tls.key
            - --kubelet-preferred-address-types=InternalIP,ExternalIP,Hostname
            - --kubelet-use-node-status-port
            - --kubelet-insecure-tls={{ not .Values.verifyKubelets }}
            # It is ready after two readings, and this is the shortest interval that it takes.
            - --metric-resolution=10s
            - --kubelet-request-timeout=8s
            {{- range .Values.args }}
            - {{ . | quote }}
            {{- end }}
          ports:
            - {name: https, containerPort: 10250}
          startupProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /livez, port: https, scheme: HTTPS}
            periodSeconds: 30
            timeoutSeconds: 10
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: metrics-server-tls}
---
apiVersion: v1
kind: Service
metadata:
  name: metrics-server
  namespace: {{ .Release.Namespace }}
  labels: {{- include "metrics-server.labels" . | nindent 4 }}
spec:
  selector: {{- include "metrics-server.labels" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: https}
