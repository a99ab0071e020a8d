ARG BASE
FROM $BASE
RUN printf 'root:x:0:0::/root:/bin/bash\nredis:x:999:999::/data:/bin/sh\n' >/etc/passwd \
 && printf 'root:x:0:\nredis:x:999:\n' >/etc/group \
 && ln -s mawk /usr/bin/awk \
 && install -d -o redis -g redis /data
COPY entrypoint-lib.sh /usr/local/lib/
COPY docker-entrypoint.sh redis-server /usr/local/bin/
VOLUME /data
WORKDIR /data
EXPOSE 6379
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["redis-server"]
