# kubeadm has etcd send an empty message on each of the API server's watches every
# five seconds, which is much of what an idle node does. The API server passes that
# progress on only once a minute, and asks for it when a read needs it sooner.
kind: ClusterConfiguration
etcd:
  local:
    extraArgs:
      watch-progress-notify-interval: 30s
