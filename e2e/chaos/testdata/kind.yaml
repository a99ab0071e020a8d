# By default the kubelet doubles its wait each time that a container dies, up to five minutes.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
kubeadmConfigPatches:
  - |
    kind: KubeletConfiguration
    featureGates:
      KubeletCrashLoopBackOffMax: true
    crashLoopBackOff:
      maxContainerRestartPeriod: 1s
