greeting: hello
claim: true
# With no nodes, only a Deployment that is paused and has no pod is ready.
replicas: 0
image: nginx
secret: ""
port: 80
command: ""
extra:
  enabled: true
