ARG BASE
FROM $BASE
RUN printf 'root:x:0:0::/root:/bin/bash\npostgres:x:999:999::/var/lib/postgresql:/bin/bash\n' >/etc/passwd \
 && printf 'root:x:0:\npostgres:x:999:\n' >/etc/group \
 && ln -s mawk /usr/bin/awk && ln -s C.utf8 /usr/lib/locale/en_US.utf8 \
 && install -d -o postgres -g postgres -m 1777 /var/lib/postgresql /var/lib/postgresql/data /var/run/postgresql \
 && mkdir /docker-entrypoint-initdb.d \
 && echo "listen_addresses = '*'" >>/usr/share/postgresql/15/postgresql.conf.sample
COPY entrypoint-lib.sh /usr/local/lib/
COPY docker-entrypoint.sh /usr/local/bin/
ENV PATH=/usr/lib/postgresql/15/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin PGDATA=/var/lib/postgresql/data LANG=en_US.utf8
VOLUME /var/lib/postgresql/data
STOPSIGNAL SIGINT
EXPOSE 5432
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["postgres"]
