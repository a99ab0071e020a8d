# Any of the workloads' bases has the shell and the tools that the official image has.
FROM tsbup-dev/packages:memcached
COPY programs /opt/programs
COPY entrypoint-lib.sh /usr/local/lib/
COPY docker-entrypoint.sh /usr/local/bin/
RUN printf 'root:x:0:0::/root:/bin/bash\nvalkey:x:999:999::/data:/bin/sh\n' >/etc/passwd \
 && printf 'root:x:0:\nvalkey:x:999:\n' >/etc/group \
 && ln -s /opt/programs/bin/valkey-server /opt/programs/bin/valkey-cli /usr/local/bin/ \
 && ln -s mawk /usr/bin/awk \
 && install -d -o valkey -g valkey -m 1777 /data
WORKDIR /data
EXPOSE 6379
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["valkey-server"]
