# kubeadm has etcd send an empty message on each of the API server's some sixty
# watches every five seconds, which is a sixth of an idle node's CPU. Clients hear of
# that progress only once a minute, and a read that needs it sooner asks for it.
kind: ClusterConfiguration
etcd:
  local:
    extraArgs:
      watch-progress-notify-interval: 1m
