ARG BASE
FROM $BASE
# From version 11 on, the official image has its clients under their mariadb names only.
RUN printf 'root:x:0:0::/root:/bin/bash\nmysql:x:999:999::/var/lib/mysql:/bin/bash\n' >/etc/passwd \
 && printf 'root:x:0:\nmysql:x:999:\n' >/etc/group \
 && ln -s mawk /usr/bin/awk && rm /usr/bin/mysql /usr/bin/mysqladmin /usr/bin/mysqldump \
 && install -d -o mysql -g mysql -m 1777 /var/lib/mysql /run/mysqld \
 && mkdir -p /docker-entrypoint-initdb.d /etc/mysql/conf.d \
 && printf '[client-server]\nsocket=/run/mysqld/mysqld.sock\n[mariadbd]\ndatadir=/var/lib/mysql\nskip-name-resolve\ncharacter-set-server=utf8mb4\n!includedir /etc/mysql/conf.d/\n' >/etc/mysql/my.cnf
COPY entrypoint-lib.sh /usr/local/lib/
COPY docker-entrypoint.sh healthcheck.sh /usr/local/bin/
ENV LANG=C.UTF-8
VOLUME /var/lib/mysql
EXPOSE 3306
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["mariadbd"]
