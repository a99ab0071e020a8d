apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: pgvector
  annotations:
    openshift.io/display-name: PostgreSQL with pgvector
    description: A PostgreSQL server with one database that has the extension vector, on a persistent volume.
    openshift.io/provider-display-name: tsbup
    openshift.io/documentation-url: https://github.com/pgvector/pgvector
    tags: database,sql,vector,pgvector
    iconClass: icon-postgresql
    tsbup.dev/fallback: "true"
    tsbup.dev/data-driver: postgresql
    tsbup.dev/data-driver-spec: |
      scripts:
        create: create; sql -c 'CREATE EXTENSION vector'
    # NAME defaults to the instance's name, so that instances can share a namespace.
    tsbup.dev/instance-name-parameter: NAME
    # The volume is named after NAME, and the server reads the others when it is new.
    tsbup.dev/fixed-parameters: NAME,DATABASE,USERNAME,PASSWORD
    tsbup.dev/renewable-parameters: PASSWORD
message: PostgreSQL is at ${NAME}:5432. Secret ${NAME}-pgvector has its credentials.
labels:
  app.kubernetes.io/name: pgvector
  app.kubernetes.io/instance: ${NAME}

parameters:
  - name: NAME
    displayName: Name
    description: Name of the Service. Defaults to the name of the instance.
    value: pgvector
    required: true
  - name: DATABASE
    displayName: Database
    description: Name of the database. It cannot be changed later.
    value: app
    required: true
  - name: USERNAME
    displayName: User name
    description: Owner of the database. It cannot be changed later.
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
    description: The pgvector/pgvector image, or one that works like it.
    value: pgvector/pgvector:0.8.1-pg17
    required: true

objects:
  # Not named ${NAME}: that is the default name of a binding's Secret.
  - apiVersion: v1
    kind: Secret
    metadata:
      name: ${NAME}-pgvector
      annotations:
        template.openshift.io/expose-username: "{.data.username}"
        template.openshift.io/expose-password: "{.data.password}"
        template.openshift.io/expose-database: "{.data.database}"
        template.openshift.io/expose-uri: postgresql://{.data.username}:{.data.password}@${NAME}.{.metadata.namespace}.svc:5432/{.data.database}?sslmode=disable
    stringData:
      username: ${USERNAME}
      password: ${PASSWORD}
      database: ${DATABASE}

  - apiVersion: v1
    kind: Service
    metadata:
      name: ${NAME}
      annotations:
        template.openshift.io/expose-type: postgresql
        template.openshift.io/expose-provider: tsbup
        template.openshift.io/expose-host: "{.metadata.name}.{.metadata.namespace}.svc"
        template.openshift.io/expose-port: "{.spec.ports[0].port}"
    spec:
      selector:
        app.kubernetes.io/name: pgvector
        app.kubernetes.io/instance: ${NAME}
      ports:
        - name: postgresql
          port: 5432
          targetPort: postgresql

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
          app.kubernetes.io/name: pgvector
          app.kubernetes.io/instance: ${NAME}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: pgvector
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
            - name: postgresql
              image: ${IMAGE}
              imagePullPolicy: IfNotPresent
              env:
                - name: POSTGRES_USER
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-pgvector", key: username}
                - name: POSTGRES_PASSWORD
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-pgvector", key: password}
                - name: POSTGRES_DB
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-pgvector", key: database}
                # The root of a volume is not the server's to own.
                - name: PGDATA
                  value: /var/lib/postgresql/data/pgdata
                # By default initdb trusts loopback, which is where a port-forward arrives.
                - name: POSTGRES_INITDB_ARGS
                  value: --no-sync --auth-host=scram-sha-256
              ports:
                - name: postgresql
                  containerPort: 5432
              # The server has started once it listens (port 5432 is 1538 in hex), answers, and has the extension
              # and the Secret's password, which may be a new one. Waiting in here saves the rest of a period.
              startupProbe:
                exec:
                  command:
                    - sh
                    - -c
                    - |
                      until grep -q ':1538 0*:0000 0A' /proc/net/tcp; do sleep 0.05; done
                      echo "ALTER ROLE CURRENT_USER PASSWORD :'password'; CREATE EXTENSION IF NOT EXISTS vector" |
                        PGPASSWORD=$POSTGRES_PASSWORD PGDATABASE=$POSTGRES_DB \
                        psql --no-psqlrc --quiet --username "$POSTGRES_USER" --set ON_ERROR_STOP=1 --set "password=$POSTGRES_PASSWORD"
                periodSeconds: 1
                timeoutSeconds: 5
                failureThreshold: 600
              readinessProbe:
                tcpSocket: {port: postgresql}
                periodSeconds: 1
                timeoutSeconds: 5
              resources:
                requests: {cpu: 10m, memory: 64Mi}
                limits:
                  memory: ${MEMORY_LIMIT}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: data, mountPath: /var/lib/postgresql/data}
                - {name: run, mountPath: /var/run/postgresql}
                - {name: tmp, mountPath: /tmp}
                - {name: shm, mountPath: /dev/shm}
          volumes:
            - name: data
              persistentVolumeClaim:
                claimName: ${NAME}-data
            - name: run
              emptyDir: {}
            - name: tmp
              emptyDir: {}
            - name: shm
              emptyDir: {medium: Memory}
