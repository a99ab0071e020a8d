# By default each API server holds a lease on its place in the Service
# "kubernetes". After a restart at another address, the old one's lease sends half
# of the pods' connections nowhere for some twenty seconds. This needs no lease.
kind: ClusterConfiguration
apiServer:
  extraArgs:
    endpoint-reconciler-type: master-count
