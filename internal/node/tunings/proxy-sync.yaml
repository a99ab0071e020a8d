# kind has kube-proxy write its rules at most once a second, which delays every
# Service whose pod has just turned ready. Zero would mean the default.
kind: KubeProxyConfiguration
iptables:
  minSyncPeriod: 50ms
