# On a port that it shares with plain HTTP, etcd serves gRPC through a slower, general
# server, and warns of that. So port 2379 has only gRPC, as for etcdctl, and etcd's
# HTTP paths are on this one. The probes and metrics keep kubeadm's port 2381.
kind: ClusterConfiguration
etcd:
  local:
    extraArgs:
      listen-client-http-urls: https://127.0.0.1:2382
