apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: mailpit
  annotations:
    openshift.io/display-name: Mailpit
    description: An SMTP server that delivers nothing, and shows each message on a web page and through an API.
    openshift.io/provider-display-name: tsbup
    openshift.io/documentation-url: https://mailpit.axllent.org/docs/
    tags: mail,smtp,mailpit
    iconClass: fa fa-envelope
    tsbup.dev/fallback: "true"
    # NAME defaults to the instance's name, so that instances can share a namespace.
    tsbup.dev/instance-name-parameter: NAME
    # The volume is named after NAME.
    tsbup.dev/fixed-parameters: NAME
message: Mailpit takes mail at ${NAME}:1025, and shows it at http://${NAME}:8025.
labels:
  app.kubernetes.io/name: mailpit
  app.kubernetes.io/instance: ${NAME}

parameters:
  - name: NAME
    displayName: Name
    description: Name of the Service. Defaults to the name of the instance.
    value: mailpit
    required: true
  - name: VOLUME_CAPACITY
    displayName: Volume capacity
    description: Size of the volume for the data.
    value: 1Gi
    required: true
  - name: MEMORY_LIMIT
    displayName: Memory limit
    description: The most memory that the server may use.
    value: 256Mi
    required: true
  - name: IMAGE
    displayName: Image
    description: The axllent/mailpit image, or one that works like it.
    value: axllent/mailpit:v1.33.1
    required: true

objects:
  - apiVersion: v1
    kind: Service
    metadata:
      name: ${NAME}
      annotations:
        template.openshift.io/expose-type: smtp
        template.openshift.io/expose-provider: mailpit
        template.openshift.io/expose-host: "{.metadata.name}.{.metadata.namespace}.svc"
        template.openshift.io/expose-port: "{.spec.ports[0].port}"
        template.openshift.io/expose-uri: smtp://{.metadata.name}.{.metadata.namespace}.svc:1025
        template.openshift.io/expose-web-uri: http://{.metadata.name}.{.metadata.namespace}.svc:8025
    spec:
      selector:
        app.kubernetes.io/name: mailpit
        app.kubernetes.io/instance: ${NAME}
      ports:
        - name: smtp
          port: 1025
          targetPort: smtp
        - name: http
          port: 8025
          targetPort: http

  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: ${NAME}-data
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests:
          storage: ${VOLUME_CAPACITY}

  # A StatefulSet never runs two pods on the one volume, not even while it replaces one.
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: ${NAME}
    spec:
      replicas: 1
      serviceName: ${NAME}
      podManagementPolicy: Parallel # An update may replace a pod that never became ready.
      selector:
        matchLabels:
          app.kubernetes.io/name: mailpit
          app.kubernetes.io/instance: ${NAME}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: mailpit
            app.kubernetes.io/instance: ${NAME}
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          terminationGracePeriodSeconds: 30
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            fsGroup: 1000
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: mailpit
              image: ${IMAGE}
              imagePullPolicy: IfNotPresent
              args:
                - --database=/data/mailpit.db
                # An app that insists on a login may use any.
                - --smtp-auth-accept-any
                - --smtp-auth-allow-insecure
                - --smtp-disable-rdns
                - --disable-version-check
              ports:
                - name: smtp
                  containerPort: 1025
                - name: http
                  containerPort: 8025
              startupProbe:
                httpGet: {path: /readyz, port: http}
                periodSeconds: 1
                timeoutSeconds: 5
                failureThreshold: 600
              readinessProbe:
                tcpSocket: {port: smtp}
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
                - {name: data, mountPath: /data}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: data
              persistentVolumeClaim:
                claimName: ${NAME}-data
            - name: tmp
              emptyDir: {}
