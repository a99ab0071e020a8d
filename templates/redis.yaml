apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: redis
  annotations:
    openshift.io/display-name: Redis
    description: A Redis server with a password, which keeps its data on a persistent volume.
    openshift.io/provider-display-name: tsbup
    openshift.io/documentation-url: https://redis.io/docs/
    tags: database,cache,redis
    iconClass: icon-redis
    tsbup.dev/data-driver: redis
    # NAME defaults to the instance's name, so that instances can share a namespace.
    tsbup.dev/instance-name-parameter: NAME
    # The volume is named after NAME.
    tsbup.dev/fixed-parameters: NAME
    tsbup.dev/renewable-parameters: PASSWORD
message: Redis is at ${NAME}:6379. Secret ${NAME}-redis has its password.
labels:
  app.kubernetes.io/name: redis
  app.kubernetes.io/instance: ${NAME}

parameters:
  - name: NAME
    displayName: Name
    description: Name of the Service. Defaults to the name of the instance.
    value: redis
    required: true
  - name: PASSWORD
    displayName: Password
    description: Password of the default user. The server reads it when it starts.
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
    description: The official redis image, or one that works like it.
    value: redis:7.4.6
    required: true

objects:
  # Not named ${NAME}: that is the default name of a binding's Secret.
  - apiVersion: v1
    kind: Secret
    metadata:
      name: ${NAME}-redis
      annotations:
        template.openshift.io/expose-username: default
        template.openshift.io/expose-password: "{.data.password}"
        template.openshift.io/expose-uri: redis://default:{.data.password}@${NAME}.{.metadata.namespace}.svc:6379/0
    stringData:
      password: ${PASSWORD}

  - apiVersion: v1
    kind: Service
    metadata:
      name: ${NAME}
      annotations:
        template.openshift.io/expose-type: redis
        template.openshift.io/expose-provider: tsbup
        template.openshift.io/expose-host: "{.metadata.name}.{.metadata.namespace}.svc"
        template.openshift.io/expose-port: "{.spec.ports[0].port}"
    spec:
      selector:
        app.kubernetes.io/name: redis
        app.kubernetes.io/instance: ${NAME}
      ports:
        - name: redis
          port: 6379
          targetPort: redis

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
          app.kubernetes.io/name: redis
          app.kubernetes.io/instance: ${NAME}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: redis
            app.kubernetes.io/instance: ${NAME}
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          terminationGracePeriodSeconds: 30
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            runAsGroup: 999
            fsGroup: 999
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: redis
              image: ${IMAGE}
              imagePullPolicy: IfNotPresent
              args: [redis-server, --dir, /data, --appendonly, "yes", --requirepass, $(REDISCLI_AUTH)]
              env:
                - name: REDISCLI_AUTH
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-redis", key: password}
              ports:
                - name: redis
                  containerPort: 6379
              startupProbe:
                exec:
                  command: [redis-cli, -e, ping]
                periodSeconds: 1
                timeoutSeconds: 5
                failureThreshold: 600
              readinessProbe:
                tcpSocket: {port: redis}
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
