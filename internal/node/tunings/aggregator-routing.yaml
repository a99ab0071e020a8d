# kube-apiserver dials the catalog's pod and not its Service, so the catalog
# is available without waiting for kube-proxy.
kind: ClusterConfiguration
apiServer:
  extraArgs:
    enable-aggregator-routing: "true"
