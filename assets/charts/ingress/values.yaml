image: traefik:v3.7.1
imagePullPolicy: IfNotPresent

# The ports of this machine. With 0 they are 9080 and 9443, or free ones if those are taken.
hostPorts:
  http: 0
  https: 0

# Give the IngressClass tsbup to each new Ingress that names none.
defaultClass: true
# Give an address to each Service of type LoadBalancer that names no class, and open its ports.
loadBalancers: true
# More flags for Traefik, such as --accesslog.
args: []

# It runs beside Traefik, and signs with the authority in the Secret ingress-ca, which tsbup makes.
controller:
  image: ghcr.io/tsbup/tsbup:latest
  imagePullPolicy: IfNotPresent

nodeSelector: {}
tolerations: []
# These apply to each of the two containers.
resources:
  requests:
    cpu: 10m
    memory: 32Mi
