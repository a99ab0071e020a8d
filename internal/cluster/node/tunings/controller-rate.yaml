# At the default of 20 requests a second, the controller manager spends its
# first seconds waiting to make the service accounts of its own controllers.
kind: ClusterConfiguration
controllerManager:
  extraArgs:
    kube-api-qps: "500"
    kube-api-burst: "1000"
