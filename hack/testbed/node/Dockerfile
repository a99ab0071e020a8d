FROM tsbup-dev/packages:node

# base/ is images/base/files of kind's Go module. What follows it sets those
# files up as kind's own build does, in so far as Debian 12's packages allow.
COPY base/ /
COPY files/ /
RUN chmod 755 /usr/local/bin/entrypoint /kind/bin/* \
 && systemctl enable containerd.service kubelet.service undo-mount-hacks.service \
 && systemctl mask systemd-tmpfiles-setup.service \
 && mkdir -p /etc/kubernetes/manifests /opt/cni \
 && ln -s /usr/lib/cni /opt/cni/bin \
 && ln -s /lib/systemd/systemd /sbin/init \
 && ctr oci spec | jq 'del(.process.rlimits) | .hooks.createContainer = [{path: "/kind/bin/mount-product-files.sh"}]' >/etc/containerd/cri-base.json

# A node is privileged and shares the machine's kernel and devices, so it runs
# none of the units that would manage them, and loads no module.
RUN systemctl mask console-getty.service getty.target getty-static.service systemd-logind.service \
      systemd-udevd.service systemd-udev-trigger.service systemd-modules-load.service kmod-static-nodes.service \
      systemd-sysctl.service systemd-binfmt.service proc-sys-fs-binfmt_misc.automount proc-sys-fs-binfmt_misc.mount \
      sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount sys-fs-fuse-connections.mount \
      dev-hugepages.mount systemd-pstore.service systemd-remount-fs.service systemd-repart.service \
      systemd-journald-audit.socket e2scrub_reap.service timers.target \
 && sed -i '/modprobe/d' /etc/systemd/system/containerd.service

# Raising a limit or lowering an OOM score takes CAP_SYS_RESOURCE, which the node may lack.
RUN sed -i -E '/^(Limit[A-Z]+|OOMScoreAdjust)=/d' /etc/systemd/system/containerd.service \
 && sed -i '/restrict_oom_score_adj =/s/false/true/' /etc/containerd/config.toml \
 && sed -i '/^KUBELET_EXTRA_ARGS=/s/$/ --oom-score-adj=0 --max-open-files=20000/' /etc/default/kubelet

# The sealed engine's resolver never answers for a name that it lacks, which would cost each boot five
# seconds. The entrypoint takes a loopback address as it takes none, and turns to the gateway.
RUN sed -i 's/host\.docker\.internal/localhost/' /usr/local/bin/entrypoint

ENV container=docker
STOPSIGNAL SIGRTMIN+3
