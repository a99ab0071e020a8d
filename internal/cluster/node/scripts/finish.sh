# shellcheck shell=bash
# Readies a new control plane for its restarts, and marks it with the file $1.

# kubeadm points these at the node's address, which a restart may change
# and not every node image repairs. The node's name stays.
sed -i -E "s#(server: https://).*(:6443)#\1$HOSTNAME\2#" /etc/kubernetes/{controller-manager,scheduler,kubelet}.conf

# A kubelet that starts before containerd fails, and is tried again a second later.
mkdir -p /etc/systemd/system/kubelet.service.d
printf '[Unit]\nAfter=containerd.service\n' >/etc/systemd/system/kubelet.service.d/20-tsbup.conf

touch "$1"
