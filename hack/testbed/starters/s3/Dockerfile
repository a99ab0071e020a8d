# The real image is Alpine, so the shell and its tools are BusyBox's.
FROM tsbup-dev/packages:system
SHELL ["/bin/busybox", "sh", "-c"]
COPY programs/bin/weed /usr/bin/
RUN /bin/busybox --install -s /bin && mkdir -p /data /etc/seaweedfs \
 && printf '[leveldb2]\nenabled = true\ndir = "/data/filerldb2"\n' >/etc/seaweedfs/filer.toml
VOLUME /data
WORKDIR /data
EXPOSE 8333
ENTRYPOINT ["weed"]
