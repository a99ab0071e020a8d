apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: mariadb
  annotations:
    openshift.io/display-name: MariaDB
    description: A MariaDB server, for MySQL clients, with one database on a persistent volume.
    openshift.io/provider-display-name: tsbup
    openshift.io/documentation-url: https://mariadb.com/docs/
    tags: database,sql,mysql,mariadb
    iconClass: icon-mariadb
    tsbup.dev/data-driver: mysql
    # NAME defaults to the instance's name, so that instances can share a namespace.
    tsbup.dev/instance-name-parameter: NAME
    # The volume is named after NAME, and the server reads the others when it is new.
    tsbup.dev/fixed-parameters: NAME,DATABASE,USERNAME,PASSWORD,ROOT_PASSWORD
    tsbup.dev/renewable-parameters: PASSWORD,ROOT_PASSWORD
message: MariaDB is at ${NAME}:3306. Secret ${NAME}-mariadb has its credentials.
labels:
  app.kubernetes.io/name: mariadb
  app.kubernetes.io/instance: ${NAME}

parameters:
  - name: NAME
    displayName: Name
    description: Name of the Service. Defaults to the name of the instance.
    value: mariadb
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
  - name: ROOT_PASSWORD
    displayName: Root password
    description: Password of root, which bindings do not get. It cannot be changed later.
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
    description: The official mariadb image, or one that works like it.
    value: mariadb:11.8.3
    required: true

objects:
  # Not named ${NAME}: that is the default name of a binding's Secret.
  - apiVersion: v1
    kind: Secret
    metadata:
      name: ${NAME}-mariadb
      annotations:
        template.openshift.io/expose-username: "{.data.username}"
        template.openshift.io/expose-password: "{.data.password}"
        template.openshift.io/expose-database: "{.data.database}"
        template.openshift.io/expose-uri: mysql://{.data.username}:{.data.password}@${NAME}.{.metadata.namespace}.svc:3306/{.data.database}
    stringData:
      username: ${USERNAME}
      password: ${PASSWORD}
      database: ${DATABASE}
      root-password: ${ROOT_PASSWORD}

  - apiVersion: v1
    kind: Service
    metadata:
      name: ${NAME}
      annotations:
        template.openshift.io/expose-type: mysql
        template.openshift.io/expose-provider: mariadb
        template.openshift.io/expose-host: "{.metadata.name}.{.metadata.namespace}.svc"
        template.openshift.io/expose-port: "{.spec.ports[0].port}"
    spec:
      selector:
        app.kubernetes.io/name: mariadb
        app.kubernetes.io/instance: ${NAME}
      ports:
        - name: mysql
          port: 3306
          targetPort: mysql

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
          app.kubernetes.io/name: mariadb
          app.kubernetes.io/instance: ${NAME}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: mariadb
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
            - name: mariadb
              image: ${IMAGE}
              imagePullPolicy: IfNotPresent
              args:
                - sh
                - -c
                # The image sets passwords only on a new volume, and those of the Secret may be new ones.
                - |
                  escape() { printf %s "$1" | sed "s/[\\\\']/\\\\&/g"; }
                  alter() { printf "ALTER USER IF EXISTS '%s'@'%s' IDENTIFIED BY '%s';\n" "$(escape "$1")" "$2" "$(escape "$3")"; }
                  if [ -d /var/lib/mysql/mysql ]; then
                    {
                      alter "$MARIADB_USER" % "$MARIADB_PASSWORD"
                      alter root % "$MARIADB_ROOT_PASSWORD"
                      alter root localhost "$MARIADB_ROOT_PASSWORD"
                    } >/tmp/passwords.sql
                    set -- "$@" --init-file=/tmp/passwords.sql
                  fi
                  exec docker-entrypoint.sh mariadbd "$@"
                - sh
                # Otherwise each probe is logged as an aborted connection, and held against its host.
                - --log-warnings=1
                - --host-cache-size=0
                - --skip-name-resolve
              env:
                - name: MARIADB_USER
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-mariadb", key: username}
                - name: MARIADB_PASSWORD
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-mariadb", key: password}
                - name: MARIADB_DATABASE
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-mariadb", key: database}
                - name: MARIADB_ROOT_PASSWORD
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-mariadb", key: root-password}
              ports:
                - name: mysql
                  containerPort: 3306
              readinessProbe:
                tcpSocket: {port: mysql}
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
                - {name: data, mountPath: /var/lib/mysql}
                - {name: run, mountPath: /run/mysqld}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: data
              persistentVolumeClaim:
                claimName: ${NAME}-data
            - name: run
              emptyDir: {}
            - name: tmp
              emptyDir: {}
