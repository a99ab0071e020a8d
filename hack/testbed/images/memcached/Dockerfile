ARG BASE
FROM $BASE
SHELL ["/bin/busybox", "sh", "-c"]
RUN /bin/busybox --install -s /bin \
 && printf 'root:x:0:0::/root:/bin/sh\nmemcache:x:11211:11211::/:/bin/sh\n' >/etc/passwd
COPY docker-entrypoint.sh /usr/local/bin/
USER memcache
EXPOSE 11211
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["memcached"]
