# shellcheck shell=bash
# Gives the kubelet the client certificate and key on standard input, renews what kubeadm
# issued if this is a control plane, and restarts what holds the old certificates.

pki=/var/lib/kubelet/pki
pair=$pki/kubelet-client-$(date +%Y-%m-%d-%H-%M-%S).pem
(umask 077 && cat >"$pair")
grep -q 'END .*PRIVATE KEY' "$pair" # Or the input broke off.

# From here on the script runs to its end even if tsbup is killed.
trap '' PIPE HUP
if [[ -e /etc/kubernetes/manifests/kube-apiserver.yaml ]]; then
	kubeadm certs renew all --config /kind/kubeadm.conf >/dev/null
	crictl ps --quiet --label io.kubernetes.pod.namespace=kube-system --name '^(etcd|kube-(apiserver|controller-manager|scheduler))$' |
		xargs -r -n 1 -P 4 crictl stop --timeout 2 >/dev/null || true # One may have ended by itself.
fi
ln -sfn "$pair" $pki/kubelet-client-current.pem
rm -f $pki/kubelet.{crt,key} # The kubelet signs itself another.
systemctl restart kubelet
