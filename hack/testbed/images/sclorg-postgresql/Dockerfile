ARG BASE
FROM $BASE
RUN printf 'root:x:0:0::/root:/bin/bash\npostgres:x:26:26::/var/lib/pgsql:/bin/bash\n' >/etc/passwd \
 && printf 'root:x:0:\npostgres:x:26:\n' >/etc/group \
 && install -d -o 26 -g 0 -m 775 /var/lib/pgsql /var/lib/pgsql/data /var/run/postgresql
COPY run-postgresql /usr/bin/
COPY check-container /usr/libexec/
ENV PATH=/usr/lib/postgresql/15/bin:/usr/bin:/bin
USER 26
STOPSIGNAL SIGINT
EXPOSE 5432
CMD ["run-postgresql"]
