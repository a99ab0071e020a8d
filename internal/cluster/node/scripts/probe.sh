# shellcheck shell=bash
# Waits until the node has containerd, or is past starting it. Then prints, with NULs between them:
# the file $2 if the file $1 exists, systemd's state, and the certificates of Kubernetes.

# ctr does not wait for a missing socket.
until
	state=$(systemctl is-system-running 2>/dev/null) || true
	[[ -S /run/containerd/containerd.sock || $state =~ ^(running|degraded|maintenance|stopping)$ ]]
do
	sleep 0.1
done

if [[ -e $1 ]]; then cat "$2"; fi
printf '\0%s\0' "$state"

# A worker has only some of these, and a new node none.
exec 2>/dev/null
sed -n '/BEGIN CERTIFICATE/,/END CERTIFICATE/p' /etc/kubernetes/pki/{,etcd/}*.crt /var/lib/kubelet/pki/kubelet-client-current.pem || true
sed -n 's/.*client-certificate-data: //p' /etc/kubernetes/*.conf | base64 --decode || true
