apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: memcached
  annotations:
    openshift.io/display-name: Memcached
    description: A Memcached server. It has no password, and keeps nothing across a restart.
    openshift.io/provider-display-name: tsbup
    openshift.io/documentation-url: https://docs.memcached.org/
    tags: cache,memcached
    iconClass: icon-memcached
    # NAME defaults to the instance's name, so that instances can share a namespace.
    tsbup.dev/instance-name-parameter: NAME
message: Memcached is at ${NAME}:11211.
labels:
  app.kubernetes.io/name: memcached
  app.kubernetes.io/instance: ${NAME}

parameters:
  - name: NAME
    displayName: Name
    description: Name of the Service. Defaults to the name of the instance.
    value: memcached
    required: true
  - name: CACHE_SIZE
    displayName: Cache size
    description: Memory for items, in megabytes. Keep it below the memory limit.
    value: "64"
    required: true
  - name: MEMORY_LIMIT
    displayName: Memory limit
    description: The most memory that the server may use.
    value: 256Mi
    required: true
  - name: IMAGE
    displayName: Image
    description: The official memcached image, or one that works like it.
    value: memcached:1.6.39
    required: true

objects:
  - apiVersion: v1
    kind: Service
    metadata:
      name: ${NAME}
      annotations:
        template.openshift.io/expose-type: memcached
        template.openshift.io/expose-provider: tsbup
        template.openshift.io/expose-host: "{.metadata.name}.{.metadata.namespace}.svc"
        template.openshift.io/expose-port: "{.spec.ports[0].port}"
        template.openshift.io/expose-uri: memcached://${NAME}.{.metadata.namespace}.svc:11211
    spec:
      selector:
        app.kubernetes.io/name: memcached
        app.kubernetes.io/instance: ${NAME}
      ports:
        - name: memcached
          port: 11211
          targetPort: memcached

  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: ${NAME}
    spec:
      replicas: 1
      selector:
        matchLabels:
          app.kubernetes.io/name: memcached
          app.kubernetes.io/instance: ${NAME}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: memcached
            app.kubernetes.io/instance: ${NAME}
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          terminationGracePeriodSeconds: 5
          securityContext:
            runAsNonRoot: true
            runAsUser: 11211
            runAsGroup: 11211
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: memcached
              image: ${IMAGE}
              imagePullPolicy: IfNotPresent
              args: [memcached, "--memory-limit=${CACHE_SIZE}"]
              ports:
                - name: memcached
                  containerPort: 11211
              readinessProbe:
                tcpSocket: {port: memcached}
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
