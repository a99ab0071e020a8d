image: registry.k8s.io/metrics-server/metrics-server:v0.9.0
imagePullPolicy: IfNotPresent

# More flags for metrics-server, such as --metric-resolution=30s.
args: []
# False takes the kubelets on trust. Those of kind and kubeadm sign their own certificates.
verifyKubelets: true

nodeSelector:
  kubernetes.io/os: linux
tolerations: []
resources:
  requests:
    cpu: 20m
    memory: 48Mi

# tsbup registers the API once the server is ready, with the authority of the Secret metrics-server-tls.
apiServices:
  create: false
  caBundle: ""
