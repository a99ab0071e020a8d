apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: s3
  annotations:
    openshift.io/display-name: S3 (SeaweedFS)
    description: An object store with the API of Amazon S3 and one bucket, on a persistent volume.
    openshift.io/provider-display-name: tsbup
    openshift.io/documentation-url: https://github.com/seaweedfs/seaweedfs/wiki/Amazon-S3-API
    tags: object-storage,s3,seaweedfs
    iconClass: fa fa-archive
    tsbup.dev/fallback: "true"
    # NAME defaults to the instance's name, so that instances can share a namespace.
    tsbup.dev/instance-name-parameter: NAME
    # The volume is named after NAME.
    tsbup.dev/fixed-parameters: NAME
    tsbup.dev/renewable-parameters: SECRET_ACCESS_KEY
message: Bucket ${BUCKET} is at http://${NAME}:8333. Secret ${NAME}-s3 has its keys.
labels:
  app.kubernetes.io/name: s3
  app.kubernetes.io/instance: ${NAME}

parameters:
  - name: NAME
    displayName: Name
    description: Name of the Service. Defaults to the name of the instance.
    value: s3
    required: true
  - name: BUCKET
    displayName: Bucket
    description: A bucket that is made if it is absent. Use 3 to 63 lower-case letters, digits and hyphens.
    value: app
    required: true
  - name: ACCESS_KEY_ID
    displayName: Access key ID
    description: The server reads it when it starts.
    value: tsbup
    required: true
  - name: SECRET_ACCESS_KEY
    displayName: Secret access key
    description: The server reads it when it starts.
    generate: expression
    from: "[a-zA-Z0-9]{40}"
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
    description: The chrislusf/seaweedfs image, or one that works like it.
    value: chrislusf/seaweedfs:4.18
    required: true

objects:
  # Not named ${NAME}: that is the default name of a binding's Secret.
  - apiVersion: v1
    kind: Secret
    metadata:
      name: ${NAME}-s3
      annotations:
        template.openshift.io/expose-bucket: "{.data.bucket}"
        template.openshift.io/expose-AWS_ACCESS_KEY_ID: "{.data.access-key-id}"
        template.openshift.io/expose-AWS_SECRET_ACCESS_KEY: "{.data.secret-access-key}"
        template.openshift.io/expose-AWS_REGION: us-east-1
        template.openshift.io/expose-AWS_DEFAULT_REGION: us-east-1
    stringData:
      bucket: ${BUCKET}
      access-key-id: ${ACCESS_KEY_ID}
      secret-access-key: ${SECRET_ACCESS_KEY}

  - apiVersion: v1
    kind: Service
    metadata:
      name: ${NAME}
      annotations:
        template.openshift.io/expose-type: s3
        template.openshift.io/expose-provider: seaweedfs
        template.openshift.io/expose-host: "{.metadata.name}.{.metadata.namespace}.svc"
        template.openshift.io/expose-port: "{.spec.ports[0].port}"
        template.openshift.io/expose-uri: http://{.metadata.name}.{.metadata.namespace}.svc:8333
        # Most SDKs put the bucket before a host's name, where DNS would not find it, but after an address.
        template.openshift.io/expose-AWS_ENDPOINT_URL_S3: http://{.spec.clusterIP}:8333
    spec:
      selector:
        app.kubernetes.io/name: s3
        app.kubernetes.io/instance: ${NAME}
      ports:
        - name: s3
          port: 8333
          targetPort: s3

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
          app.kubernetes.io/name: s3
          app.kubernetes.io/instance: ${NAME}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: s3
            app.kubernetes.io/instance: ${NAME}
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          terminationGracePeriodSeconds: 5 # It has written everything by then, but would linger for 30.
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            fsGroup: 1000
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: s3
              image: ${IMAGE}
              imagePullPolicy: IfNotPresent
              # The image's entrypoint would allocate a gigabyte for each data file in advance.
              command: [weed, server]
              args:
                - -dir=/data
                # The other servers ask for no key, and the data names them by this address.
                - -ip=127.0.0.1
                - -master.telemetry=false
                - -master.volumeSizeLimitMB=128
                - -volume.max=0
                - -volume.preStopSeconds=0
                - -s3
                - -s3.ip.bind=0.0.0.0
                - -s3.port.iceberg=0
              env:
                - name: AWS_ACCESS_KEY_ID
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-s3", key: access-key-id}
                - name: AWS_SECRET_ACCESS_KEY
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-s3", key: secret-access-key}
                - name: BUCKET
                  valueFrom:
                    secretKeyRef: {name: "${NAME}-s3", key: bucket}
              ports:
                - name: s3
                  containerPort: 8333
              # The shell exits 0 whatever happens, and would reset the settings of a bucket that exists.
              startupProbe:
                exec:
                  command:
                    - sh
                    - -c
                    - |
                      get() { wget -q -Y off -O /dev/null "http://127.0.0.1:$1"; }
                      get 8333/healthz || exit
                      get "8888/buckets/$BUCKET/" && exit
                      echo "s3.bucket.create -name $BUCKET" | weed shell -master=127.0.0.1:9333 2>&1 | tail -n 2
                      get "8888/buckets/$BUCKET/"
                periodSeconds: 1
                timeoutSeconds: 5
                failureThreshold: 600
              readinessProbe:
                tcpSocket: {port: s3}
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
                - {name: data, mountPath: /data}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: data
              persistentVolumeClaim:
                claimName: ${NAME}-data
            - name: tmp
              emptyDir: {}
