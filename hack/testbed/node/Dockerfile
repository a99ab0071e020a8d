FROM tsbup-dev/packages:node
COPY files/ /

# A node is privileged and shares the machine's kernel and devices, so it runs
# none of the units that would manage them.
RUN systemctl mask console-getty.service getty.target getty-static.service systemd-logind.service \
      systemd-udevd.service systemd-udev-trigger.service systemd-modules-load.service kmod-static-nodes.service \
      systemd-sysctl.service systemd-binfmt.service proc-sys-fs-binfmt_misc.automount proc-sys-fs-binfmt_misc.mount \
      sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount sys-fs-fuse-connections.mount \
      dev-hugepages.mount systemd-pstore.service systemd-remount-fs.service systemd-repart.service \
      systemd-journald-audit.socket e2scrub_reap.service timers.target \
 && systemctl enable containerd.service kubelet.service \
 && systemctl set-default multi-user.target \
 && mkdir -p /etc/kubernetes/manifests /etc/cni/net.d /opt/cni \
 && ln -s /usr/lib/cni /opt/cni/bin

ENV container=docker
STOPSIGNAL SIGRTMIN+3
