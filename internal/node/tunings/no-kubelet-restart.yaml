# kubeadm's last step restarts the kubelet, just as the first pods arrive, so that
# it will use a rotated certificate. Its first one lasts as long as the rest of
# the cluster's, which nothing rotates. This list replaces kind's.
kind: InitConfiguration
skipPhases: [preflight, kubelet-finalize]
