# Any of the workloads' bases has the shell and the tools that the official image has.
FROM tsbup-dev/packages:memcached
COPY programs /opt/programs
COPY entrypoint-lib.sh /usr/local/lib/
COPY docker-entrypoint.sh /usr/local/bin/
RUN printf 'root:x:0:0::/root:/bin/bash\nmysql:x:999:999::/var/lib/mysql:/bin/sh\n' >/etc/passwd \
 && printf 'root:x:0:\nmysql:x:999:\n' >/etc/group \
 && ln -s /opt/programs/bin/mysqld /opt/programs/bin/mysql /opt/programs/bin/mysqladmin /opt/programs/bin/mysqldump /usr/local/bin/ \
 && install -d -o mysql -g mysql -m 1777 /var/lib/mysql /run/mysqld && install -d -o mysql -g mysql -m 750 /var/lib/mysql-files \
 && mkdir /docker-entrypoint-initdb.d
COPY my.cnf /etc/
VOLUME /var/lib/mysql
EXPOSE 3306 33060
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["mysqld"]
