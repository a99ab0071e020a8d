apiVersion: apps/v1
kind: Deployment
metadata:
  name: operator
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "labels" . | nindent 4 }}
    app.kubernetes.io/component: operator
spec:
  replicas: 1
  # Two operators of different versions would undo each other's work.
  strategy: {type: Recreate}
  selector:
    matchLabels:
      app.kubernetes.io/name: template-service-broker
      app.kubernetes.io/component: operator
  template:
    metadata:
      labels:
        {{- include "labels" . | nindent 8 }}
        app.kubernetes.io/component: operator
    spec:
      serviceAccountName: operator
      enableServiceLinks: false
      {{- with .Values.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        # There is no probe: nothing calls the operator, and it reports in the TemplateBroker's status.
        - name: operator
          image: {{ quote .Values.image }}
          imagePullPolicy: {{ .Values.imagePullPolicy }}
          args:
            - serve
            - operator
            - --broker-namespace={{ .Release.Namespace }}
            - --broker-image={{ .Values.image }}
            - --broker-image-pull-policy={{ .Values.imagePullPolicy }}
            - --v={{ .Values.logLevel }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
