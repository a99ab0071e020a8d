# A shell, iptables and the C library, for Kubernetes, podnet and the storage helper.
ARG BASE
FROM $BASE
SHELL ["/bin/busybox", "sh", "-c"]
RUN /bin/busybox --install -s /bin \
 && for tool in iptables ip6tables; do for verb in '' -save -restore; do ln -s xtables-nft-multi /usr/sbin/$tool$verb; done; done
