image: registry:3.0.0
imagePullPolicy: IfNotPresent

# The port of this machine. With 0 it is 5001, or a free one if that is taken.
hostPort: 0

storage:
  className: ""
  size: 20Gi

nodeSelector: {}
tolerations: []
resources:
  requests:
    cpu: 10m
    memory: 32Mi
