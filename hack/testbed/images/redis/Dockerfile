ARG BASE
FROM $BASE
SHELL ["/bin/busybox", "sh", "-c"]
RUN /bin/busybox --install -s /bin \
 && printf 'root:x:0:0::/root:/bin/sh\nredis:x:999:999::/data:/bin/sh\n' >/etc/passwd \
 && mkdir /data && chown 999:999 /data
COPY docker-entrypoint.sh /usr/local/bin/
WORKDIR /data
EXPOSE 6379
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["redis-server"]
