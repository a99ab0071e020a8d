{{- $embedded := not .Values.etcd.servers }}
{{- if and $embedded (gt (int .Values.replicas) 1) }}
  {{- fail "replicas above 1 need an outside etcd: set etcd.servers" }}
{{- end }}
{{- $nodeSelector := deepCopy .Values.nodeSelector }}
{{- $tolerations := .Values.tolerations }}
{{- if and $embedded .Values.storage.hostPath }}
  {{- /* The data is on the control-plane node, so the pod must be there too. */}}
  {{- $_ := set $nodeSelector "node-role.kubernetes.io/control-plane" "" }}
  {{- $tolerations = append $tolerations (dict "key" "node-role.kubernetes.io/control-plane" "operator" "Exists") }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog-apiserver
  namespace: {{ .Release.Namespace }}
  labels: {{- include "catalog.componentLabels" "apiserver" | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if $embedded }}
  # Only one etcd can hold the data.
  strategy:
    type: Recreate
  {{- end }}
  selector:
    matchLabels: {{- include "catalog.componentLabels" "apiserver" | nindent 6 }}
  template:
    metadata:
      labels: {{- include "catalog.componentLabels" "apiserver" | nindent 8 }}
    spec:
      serviceAccountName: catalog-apiserver
      {{- include "catalog.pod" . | nindent 6 }}
      nodeSelector: {{- toYaml $nodeSelector | nindent 8 }}
      tolerations: {{- toYaml $tolerations | nindent 8 }}
      containers:
        - name: apiserver
          {{- include "catalog.container" . | nindent 10 }}
          args:
            - serve
            - catalog-apiserver
            - --v={{ .Values.logLevel }}
            - --address=:8443
            - --tls-dir=/etc/catalog/tls
            - --controller-user=system:serviceaccount:{{ .Release.Namespace }}:catalog-controller
            - --etcd-prefix={{ .Values.etcd.prefix }}
            {{- if $embedded }}
            - --data-dir=/var/lib/catalog
            - --socket-dir=/run/catalog
            - --fsync={{ .Values.storage.fsync }}
            {{- else }}
            - --etcd-servers={{ join "," .Values.etcd.servers }}
            {{- if .Values.etcd.tlsSecret }}
            - --etcd-tls-dir=/etc/catalog/etcd
            {{- end }}
            {{- end }}
          ports:
            - name: https
              containerPort: 8443
          # The kubelet probes as soon as it sees the container run. A start-up probe would put that off by a second.
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 10
          livenessProbe:
            httpGet: {path: /livez, port: https, scheme: HTTPS}
            initialDelaySeconds: 240
            periodSeconds: 30
            timeoutSeconds: 10
          volumeMounts:
            - {name: tls, mountPath: /etc/catalog/tls, readOnly: true}
            {{- if $embedded }}
            - {name: data, mountPath: /var/lib/catalog}
            - {name: socket, mountPath: /run/catalog}
            {{- else if .Values.etcd.tlsSecret }}
            - {name: etcd-tls, mountPath: /etc/catalog/etcd, readOnly: true}
            {{- end }}
      volumes:
        - name: tls
          secret:
            secretName: catalog-apiserver-tls
        {{- if $embedded }}
        - name: socket
          emptyDir: {}
        - name: data
          {{- if .Values.storage.hostPath }}
          hostPath:
            path: {{ .Values.storage.hostPath | quote }}
            type: Directory
          {{- else }}
          persistentVolumeClaim:
            claimName: catalog-apiserver
          {{- end }}
        {{- else if .Values.etcd.tlsSecret }}
        - name: etcd-tls
          secret:
            secretName: {{ .Values.etcd.tlsSecret | quote }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: catalog-apiserver
  namespace: {{ .Release.Namespace }}
  labels: {{- include "catalog.componentLabels" "apiserver" | nindent 4 }}
spec:
  selector: {{- include "catalog.componentLabels" "apiserver" | nindent 4 }}
  ports:
    - name: https
      port: 443
      targetPort: https
