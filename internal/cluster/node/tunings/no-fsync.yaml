# Only for a cluster that is thrown away: writes return without waiting for the
# disk, so a crash of the machine may leave etcd unreadable.
kind: ClusterConfiguration
etcd:
  local:
    extraArgs:
      unsafe-no-fsync: "true"
