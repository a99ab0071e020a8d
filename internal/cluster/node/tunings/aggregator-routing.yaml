# kube-apiserver dials the catalog's pod and not its Service. After a restart the
# Service may briefly lead to whichever pod now has the catalog's old address, and
# a connection made then is kept, which leaves the catalog unavailable for good.
kind: ClusterConfiguration
apiServer:
  extraArgs:
    enable-aggregator-routing: "true"
