apiVersion: apps/v1
kind: Deployment
metadata:
  name: ingress
  namespace: {{ .Release.Namespace }}
  labels: {{- include "ingress.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "ingress.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "ingress.labels" . | nindent 8 }}
    spec:
      serviceAccountName: ingress
      terminationGracePeriodSeconds: 5
      {{- include "ingress.pod" . | nindent 6 }}
      # As a sidecar it holds Traefik back until there is a certificate, and an API server to read routes from.
      initContainers:
        - name: controller
          restartPolicy: Always
          image: {{ .Values.controller.image | quote }}
          imagePullPolicy: {{ .Values.controller.imagePullPolicy }}
          {{- include "ingress.container" . | nindent 10 }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          args:
            - serve
            - ingress-controller
            - --authority-dir=/authority
            - --traefik-file=/dynamic/hosts.yaml
            - --traefik-url=http://127.0.0.1:8000
            - --load-balancers={{ .Values.loadBalancers }}
            - --health-address=:8081
          startupProbe:
            httpGet: {path: /readyz, port: 8081}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          volumeMounts:
            - {name: authority, mountPath: /authority, readOnly: true}
            - {name: dynamic, mountPath: /dynamic}
      containers:
        - name: traefik
          image: {{ .Values.image | quote }}
          imagePullPolicy: {{ .Values.imagePullPolicy }}
          {{- include "ingress.container" . | nindent 10 }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          command: [traefik]
          args:
            - --global.checknewversion=false
            - --global.sendanonymoususage=false
            - --log.level=WARN
            - --log.nocolor
            - --ping
            - --entrypoints.traefik.address=:8080
            {{- range $name, $port := dict "web" 8000 "websecure" 8443 }}
            - --entrypoints.{{ $name }}.address=:{{ $port }}
            - --entrypoints.{{ $name }}.asdefault
            - --entrypoints.{{ $name }}.transport.respondingtimeouts.readtimeout=0
            - --entrypoints.{{ $name }}.transport.lifecycle.gracetimeout=2
            {{- end }}
            - --entrypoints.websecure.http.tls
            # A request for the alias of a host comes round a second time, from Traefik itself.
            - --entrypoints.web.forwardedheaders.trustedips=127.0.0.1
            # No pod has a certificate for its own address, which is what Traefik dials.
            - --serverstransport.insecureskipverify
            - --providers.providersthrottleduration=50ms
            - --providers.file.directory=/dynamic
            - --providers.kubernetesingress.ingressendpoint.hostname=localhost
            - --providers.kubernetesingress.allowemptyservices
            - --providers.kubernetesingress.allowexternalnameservices
            - --providers.kubernetesingress.strictprefixmatching
            {{- range .Values.args }}
            - {{ . | quote }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8000}
            - {name: https, containerPort: 8443}
            - {name: health, containerPort: 8080}
          startupProbe:
            httpGet: {path: /ping, port: health}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /ping, port: health}
            periodSeconds: 30
            timeoutSeconds: 10
          volumeMounts:
            - {name: dynamic, mountPath: /dynamic, readOnly: true}
      volumes:
        - name: authority
          secret: {secretName: ingress-ca}
        - name: dynamic
          emptyDir: {medium: Memory}
---
apiVersion: v1
kind: Service
metadata:
  name: ingress
  namespace: {{ .Release.Namespace }}
  labels: {{- include "ingress.labels" . | nindent 4 }}
spec:
  selector: {{- include "ingress.labels" . | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
    - {name: https, port: 443, targetPort: https}
