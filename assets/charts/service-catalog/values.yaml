# The image that holds the tsbup binary, as a whole reference.
image: ghcr.io/tsbup/tsbup:latest
imagePullPolicy: IfNotPresent
imagePullSecrets: []

# These apply to the pods of both the API server and the controller.
logLevel: 0
env: []
nodeSelector: {}
tolerations: []
resources:
  requests:
    cpu: 20m
    memory: 48Mi

# More than one needs etcd.servers. The controllers then elect a leader.
replicas: 1

controller:
  # More flags for `tsbup serve catalog-controller`, such as --relist-interval=1h.
  args: []

certificates:
  # Make the Secret catalog-apiserver-tls, or keep what it holds. If false, it
  # is yours to make, with the keys tls.crt, tls.key and ca.crt.
  create: true

apiServices:
  create: true
  # The CA of the serving certificate, as PEM or base64. By default, the Secret's ca.crt.
  caBundle: ""
  # Each version may be served by a Service of its own, on port 443, and have
  # its own caBundle. The namespace defaults to the release's.
  versions:
    v1beta1:
      service:
        name: catalog-apiserver
        namespace: ""
    v1alpha1:
      service:
        name: catalog-apiserver
        namespace: ""

# Where the embedded etcd keeps its data: on a claim, unless hostPath is set.
storage:
  # A folder on the control-plane node, which user 65532 must be able to write.
  hostPath: ""
  className: ""
  size: 1Gi
  # False is quicker, but a crash of the node may lose the data.
  fsync: true

# An outside etcd, in place of the embedded one.
etcd:
  # Its client URLs.
  servers: []
  prefix: /service-catalog
  # A Secret with the keys ca.crt, tls.crt and tls.key.
  tlsSecret: ""
