# A lone etcd elects itself too, after a random part of its election time-out, and
# kube-apiserver waits for that at every start. The time-out must be five heartbeats.
kind: ClusterConfiguration
etcd:
  local:
    extraArgs:
      heartbeat-interval: "40"
      election-timeout: "200"
