apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: nats
  annotations:
    openshift.io/display-name: NATS
    description: A NATS server with a password, and with JetStream on a persistent volume.
    openshift.io/provider-display-name: tsbup
    openshift.io/documentation-url: https://docs.nats.io/
    tags: messaging,jetstream,nats
    iconClass: fa fa-exchange
    tsbup.dev/fallback: "true"
    # NAME defaults to the instance's name, so that instances can share a namespace.
    tsbup.dev/instance-name-parameter: NAME
    # The volume is named after NAME.
    tsbup.dev/fixed-parameters: NAME
    tsbup.dev/renewable-parameters: PASSWORD
message: NATS is at ${NAME}:4222. Secret ${NAME}-nats has its credentials.
labels:
  app.kubernetes.io/name: nats
  app.kubernetes.io/instance: ${NAME}

parameters:
  - name: NAME
    displayName: Name
    description: Name of the Service. Defaults to the name of the instance.
    value: nats
    required: true
  - name: USERNAME
    displayName: User name
    description: The one user. The server reads it when it starts.
    value: app
    required: true
  - name: PASSWORD
    displayName: Password
    description: The user's password. The server reads it when it starts.
    generate: expression
    from: "[a-zA-Z0-9]{24}"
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
    description: The official nats image, or one that works like it.
    value: nats:2.15.3
    required: true

objects:
  # Not named ${NAME}: that is the default name of a binding's Secret.
  - apiVersion: v1
    kind: Secret
    metadata:
      name: ${NAME}-nats
      annotations:
        template.openshift.io/expose-username: "{.data.username}"
        template.openshift.io/expose-password: "{.data.password}"
        template.openshift.io/expose-uri: nats://{.data.username}:{.data.password}@${NAME}.{.metadata.namespace}.svc:4222
    stringData:
      username: ${USERNAME}
      password: ${PASSWORD}

  - apiVersion: v1
    kind: Service
    metadata:
      name: ${NAME}
      annotations:
        template.openshift.io/expose-type: nats
        template.openshift.io/expose-provider: tsbup
        template.openshift.io/expose-host: "{.metadata.name}.{.metadata.namespace}.svc"
        template.openshift.io/expose-port: "{.spec.ports[0].port}"
    spec:
      selector:
        app.kubernetes.io/name: nats
        app.kubernetes.io/instance: ${NAME}
      ports:
        - name: nats
          port: 4222
          targetPort: nats
        - name: monitor
          port: 8222
          targetPort: monitor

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
          app.kubernetes.io/name: nats
          app.kubernetes.io/instance: ${NAME}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: nats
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
            - name: nats
              image: ${IMAGE}
              imagePullPolicy: IfNotPresent
              args: [--jetstream, --store_dir=/data, --http_port=8222, --user=$(NATS_USER), --pass=$(NATS_PASSWORD)]
              env:
                - name: NATS_USER
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-nats", key: username}
                - name: NATS_PASSWORD
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-nats", key: password}
              ports:
                - name: nats
                  containerPort: 4222
                - name: monitor
                  containerPort: 8222
              # The image has no shell. This answers once the streams are recovered.
              startupProbe:
                httpGet: {path: /healthz, port: monitor}
                periodSeconds: 1
                timeoutSeconds: 5
                failureThreshold: 600
              readinessProbe:
                tcpSocket: {port: nats}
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
          volumes:
            - name: data
              persistentVolumeClaim:
                claimName: ${NAME}-data
