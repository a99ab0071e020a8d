# On a port that it shares with plain HTTP, etcd serves gRPC through a slower, general
# server, and warns of that. The probes have a port of their own, so nothing else changes.
kind: ClusterConfiguration
etcd:
  local:
    extraArgs:
      listen-client-http-urls: https://127.0.0.1:2382
