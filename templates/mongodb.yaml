apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: mongodb
  annotations:
    openshift.io/display-name: MongoDB
    description: A single MongoDB server with one user, on a persistent volume.
    openshift.io/provider-display-name: tsbup
    openshift.io/documentation-url: https://www.mongodb.com/docs/v8.0/
    tags: database,nosql,mongodb
    iconClass: icon-mongodb
    tsbup.dev/fallback: "true"
    tsbup.dev/data-driver: mongodb
    # NAME defaults to the instance's name, so that instances can share a namespace.
    tsbup.dev/instance-name-parameter: NAME
    # The volume is named after NAME, and the server reads the others when it is new.
    tsbup.dev/fixed-parameters: NAME,USERNAME,PASSWORD
message: MongoDB is at ${NAME}:27017. Secret ${NAME}-mongodb has its credentials.
labels:
  app.kubernetes.io/name: mongodb
  app.kubernetes.io/instance: ${NAME}

parameters:
  - name: NAME
    displayName: Name
    description: Name of the Service. Defaults to the name of the instance.
    value: mongodb
    required: true
  - name: DATABASE
    displayName: Database
    description: Name of the database in the URI. The first write makes it.
    value: app
    required: true
  - name: USERNAME
    displayName: User name
    description: A user with the role root. It cannot be changed later.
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
    value: 1Gi
    required: true
  - name: IMAGE
    displayName: Image
    description: The official mongo image, or one that works like it.
    value: mongo:8.0.23
    required: true

objects:
  # Not named ${NAME}: that is the default name of a binding's Secret.
  - apiVersion: v1
    kind: Secret
    metadata:
      name: ${NAME}-mongodb
      annotations:
        template.openshift.io/expose-username: "{.data.username}"
        template.openshift.io/expose-password: "{.data.password}"
        template.openshift.io/expose-database: "{.data.database}"
        template.openshift.io/expose-uri: mongodb://{.data.username}:{.data.password}@${NAME}.{.metadata.namespace}.svc:27017/{.data.database}?authSource=admin
    stringData:
      username: ${USERNAME}
      password: ${PASSWORD}
      database: ${DATABASE}

  - apiVersion: v1
    kind: Service
    metadata:
      name: ${NAME}
      annotations:
        template.openshift.io/expose-type: mongodb
        template.openshift.io/expose-provider: tsbup
        template.openshift.io/expose-host: "{.metadata.name}.{.metadata.namespace}.svc"
        template.openshift.io/expose-port: "{.spec.ports[0].port}"
    spec:
      selector:
        app.kubernetes.io/name: mongodb
        app.kubernetes.io/instance: ${NAME}
      ports:
        - name: mongodb
          port: 27017
          targetPort: mongodb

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
          app.kubernetes.io/name: mongodb
          app.kubernetes.io/instance: ${NAME}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: mongodb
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
            - name: mongodb
              image: ${IMAGE}
              imagePullPolicy: IfNotPresent
              args: [mongod, --quiet] # Or each probe is logged.
              env:
                - name: MONGO_INITDB_ROOT_USERNAME
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-mongodb", key: username}
                - name: MONGO_INITDB_ROOT_PASSWORD
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-mongodb", key: password}
              ports:
                - name: mongodb
                  containerPort: 27017
              # The entrypoint runs a server of its own to make the user, and then becomes the real one.
              startupProbe:
                exec:
                  command: [grep, -qx, mongod, /proc/1/comm]
                periodSeconds: 1
                timeoutSeconds: 5
                failureThreshold: 600
              readinessProbe:
                tcpSocket: {port: mongodb}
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
                - {name: data, mountPath: /data/db}
                - {name: config, mountPath: /data/configdb}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: data
              persistentVolumeClaim:
                claimName: ${NAME}-data
            - name: config
              emptyDir: {}
            - name: tmp
              emptyDir: {}
