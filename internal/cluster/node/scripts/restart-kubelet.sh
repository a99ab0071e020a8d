# shellcheck shell=bash
# Restarts the kubelet of a node that has just started, as soon as the API server takes connections.
# Until then its reads have failed, and each backs off for a time of its own. If it got its pods before
# the Services, it would fail to start them, take that for a crash, and wait for ten seconds or more.

# A kubelet that is stopped while it starts pods takes longer still to recover. It mounts their volumes first.
too_late() { ((SECONDS > 20)) || grep -q ' /var/lib/kubelet/pods/' /proc/mounts; }

server=$(sed -n 's#^ *server: https://##p' /etc/kubernetes/kubelet.conf | tr -d '[]')
# shellcheck disable=SC2016 # The inner shell expands it.
listening() { timeout 0.5 bash -c ': <"$0"' "/dev/tcp/${server%:*}/${server##*:}" 2>/dev/null; }

# Nor may it be stopped while it starts the control plane.
shopt -s nullglob
static_pods=(/etc/kubernetes/manifests/*.yaml)
static_pods_run() { (($(crictl ps --quiet | wc -l) >= ${#static_pods[@]})); }

until too_late || { listening && static_pods_run; }; do sleep 0.1; done
too_late || systemctl restart kubelet
