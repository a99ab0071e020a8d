ARG BASE
FROM $BASE
RUN printf 'root:x:0:0::/root:/bin/bash\nmysql:x:999:999::/var/lib/mysql:/bin/bash\n' >/etc/passwd \
 && printf 'root:x:0:\nmysql:x:999:\n' >/etc/group \
 && install -d -o mysql -g mysql -m 1777 /var/lib/mysql /run/mysqld \
 && printf '[client-server]\nsocket=/run/mysqld/mysqld.sock\n[mariadbd]\ndatadir=/var/lib/mysql\nskip-name-resolve\n' >/etc/mysql/my.cnf
COPY docker-entrypoint.sh healthcheck.sh /usr/local/bin/
EXPOSE 3306
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["mariadbd"]
