ARG BASE
FROM $BASE
RUN printf 'root:x:0:0::/root:/bin/bash\nmemcache:x:11211:11211::/:/bin/sh\n' >/etc/passwd \
 && ln -s mawk /usr/bin/awk
COPY docker-entrypoint.sh /usr/local/bin/
USER memcache
EXPOSE 11211
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["memcached"]
