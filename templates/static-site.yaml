apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: static-site
  annotations:
    openshift.io/display-name: Static site
    description: A web page, served by nginx.
    openshift.io/provider-display-name: tsbup
    openshift.io/documentation-url: https://nginx.org/en/docs/
    tags: web,http,nginx
    iconClass: icon-nginx
    # NAME defaults to the instance's name, so that instances can share a namespace.
    tsbup.dev/instance-name-parameter: NAME
message: The site is at http://${NAME}/.
labels:
  app.kubernetes.io/name: static-site
  app.kubernetes.io/instance: ${NAME}

parameters:
  - name: NAME
    displayName: Name
    description: Name of the Service. Defaults to the name of the instance.
    value: static-site
    required: true
  - name: INDEX_HTML
    displayName: Page
    description: The HTML of the page.
    value: <!doctype html><title>It works</title><h1>It works</h1>
    required: true
  - name: REPLICAS
    displayName: Replicas
    description: Number of servers.
    value: "1"
    required: true
  - name: MEMORY_LIMIT
    displayName: Memory limit
    description: The most memory that the server may use.
    value: 128Mi
    required: true
  - name: IMAGE
    displayName: Image
    description: The official nginx image, or one that works like it.
    value: nginx:1.28.0
    required: true

objects:
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: ${NAME}-site
    data:
      index.html: ${INDEX_HTML}

  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: ${NAME}-nginx
    data:
      nginx.conf: |
        daemon off;
        pid /tmp/nginx.pid;
        events {}
        http {
          include /etc/nginx/mime.types;
          access_log /dev/stdout;
          client_body_temp_path /tmp/body;
          proxy_temp_path /tmp/proxy;
          fastcgi_temp_path /tmp/fastcgi;
          scgi_temp_path /tmp/scgi;
          uwsgi_temp_path /tmp/uwsgi;
          server {
            listen 8080;
            charset utf-8;
            root /srv/site;
            location = /healthz {
              access_log off;
              return 204;
            }
          }
        }

  - apiVersion: v1
    kind: Service
    metadata:
      name: ${NAME}
      annotations:
        template.openshift.io/expose-type: http
        template.openshift.io/expose-provider: nginx
        template.openshift.io/expose-host: "{.metadata.name}.{.metadata.namespace}.svc"
        template.openshift.io/expose-port: "{.spec.ports[0].port}"
        template.openshift.io/expose-uri: http://${NAME}.{.metadata.namespace}.svc:80/
    spec:
      selector:
        app.kubernetes.io/name: static-site
        app.kubernetes.io/instance: ${NAME}
      ports:
        - name: http
          port: 80
          targetPort: http

  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: ${NAME}
    spec:
      replicas: ${{REPLICAS}}
      selector:
        matchLabels:
          app.kubernetes.io/name: static-site
          app.kubernetes.io/instance: ${NAME}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: static-site
            app.kubernetes.io/instance: ${NAME}
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          terminationGracePeriodSeconds: 5
          securityContext:
            runAsNonRoot: true
            runAsUser: 101
            runAsGroup: 101
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: static-site
              image: ${IMAGE}
              imagePullPolicy: IfNotPresent
              command: [nginx, -e, stderr, -c, /etc/site/nginx.conf]
              ports:
                - name: http
                  containerPort: 8080
              readinessProbe:
                httpGet: {path: /healthz, port: http}
                periodSeconds: 1
                timeoutSeconds: 5
              resources:
                requests: {cpu: 10m, memory: 16Mi}
                limits:
                  memory: ${MEMORY_LIMIT}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: config, mountPath: /etc/site}
                - {name: site, mountPath: /srv/site}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: config
              configMap:
                name: ${NAME}-nginx
            - name: site
              configMap:
                name: ${NAME}-site
            - name: tmp
              emptyDir: {}
