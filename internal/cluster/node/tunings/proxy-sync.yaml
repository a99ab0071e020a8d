# kind has kube-proxy write its rules at most once a second. For that long, a service
# that is ready and bound may refuse its first client. Zero would mean the default.
kind: KubeProxyConfiguration
iptables:
  minSyncPeriod: 50ms
