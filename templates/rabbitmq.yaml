apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: rabbitmq
  annotations:
    openshift.io/display-name: RabbitMQ
    description: A RabbitMQ broker with its management pages, on a persistent volume.
    openshift.io/provider-display-name: tsbup
    openshift.io/documentation-url: https://www.rabbitmq.com/docs
    tags: messaging,amqp,rabbitmq
    iconClass: icon-rabbitmq
    tsbup.dev/fallback: "true"
    # NAME defaults to the instance's name, so that instances can share a namespace.
    tsbup.dev/instance-name-parameter: NAME
    # The volume is named after NAME, and the server reads the others when it is new.
    tsbup.dev/fixed-parameters: NAME,USERNAME,PASSWORD
message: RabbitMQ is at ${NAME}:5672, and its pages at ${NAME}:15672. Secret ${NAME}-rabbitmq has its credentials.
labels:
  app.kubernetes.io/name: rabbitmq
  app.kubernetes.io/instance: ${NAME}

parameters:
  - name: NAME
    displayName: Name
    description: Name of the Service. Defaults to the name of the instance.
    value: rabbitmq
    required: true
  - name: USERNAME
    displayName: User name
    description: An administrator. It cannot be changed later.
    value: app
    required: true
  - name: PASSWORD
    displayName: Password
    description: The user's password. It cannot be changed later.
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
    value: 512Mi
    required: true
  - name: IMAGE
    displayName: Image
    description: The official rabbitmq image, or one that works like it.
    value: rabbitmq:4.2.5-management
    required: true

objects:
  # Not named ${NAME}: that is the default name of a binding's Secret.
  - apiVersion: v1
    kind: Secret
    metadata:
      name: ${NAME}-rabbitmq
      annotations:
        template.openshift.io/expose-username: "{.data.username}"
        template.openshift.io/expose-password: "{.data.password}"
        template.openshift.io/expose-uri: amqp://{.data.username}:{.data.password}@${NAME}.{.metadata.namespace}.svc:5672
    stringData:
      username: ${USERNAME}
      password: ${PASSWORD}

  - apiVersion: v1
    kind: Service
    metadata:
      name: ${NAME}
      annotations:
        template.openshift.io/expose-type: rabbitmq
        template.openshift.io/expose-provider: tsbup
        template.openshift.io/expose-host: "{.metadata.name}.{.metadata.namespace}.svc"
        template.openshift.io/expose-port: "{.spec.ports[0].port}"
        template.openshift.io/expose-management-uri: http://{.metadata.name}.{.metadata.namespace}.svc:15672
    spec:
      selector:
        app.kubernetes.io/name: rabbitmq
        app.kubernetes.io/instance: ${NAME}
      ports:
        - name: amqp
          port: 5672
          targetPort: amqp
        - name: http
          port: 15672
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
          app.kubernetes.io/name: rabbitmq
          app.kubernetes.io/instance: ${NAME}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: rabbitmq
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
            - name: rabbitmq
              image: ${IMAGE}
              imagePullPolicy: IfNotPresent
              env:
                - name: RABBITMQ_DEFAULT_USER
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-rabbitmq", key: username}
                - name: RABBITMQ_DEFAULT_PASS
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-rabbitmq", key: password}
                # The data is stored under the node's name, which must also resolve before the pod is ready.
                - name: RABBITMQ_NODENAME
                  value: rabbit@localhost
                # Erlang refuses a cookie that the group may read, as fsGroup would have it on the volume.
                - name: HOME
                  value: /tmp
                # Erlang sizes a table by the limit on open files, which in a node can be a billion.
                - name: ERL_MAX_PORTS
                  value: "65536"
              ports:
                - name: amqp
                  containerPort: 5672
                - name: http
                  containerPort: 15672
              readinessProbe:
                tcpSocket: {port: amqp}
                periodSeconds: 1
                timeoutSeconds: 5
              resources:
                requests: {cpu: 10m, memory: 128Mi}
                limits:
                  memory: ${MEMORY_LIMIT}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: data, mountPath: /var/lib/rabbitmq}
                - {name: log, mountPath: /var/log/rabbitmq}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: data
              persistentVolumeClaim:
                claimName: ${NAME}-data
            - name: log
              emptyDir: {}
            - name: tmp
              emptyDir: {}
