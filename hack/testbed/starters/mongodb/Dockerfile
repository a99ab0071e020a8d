# Any of the workloads' bases has the shell and the tools that the official image has.
FROM tsbup-dev/packages:memcached
COPY programs /opt/programs
COPY entrypoint-lib.sh /usr/local/lib/
COPY docker-entrypoint.sh /usr/local/bin/
RUN printf 'root:x:0:0::/root:/bin/bash\nmongodb:x:999:999::/data/db:/bin/sh\n' >/etc/passwd \
 && printf 'root:x:0:\nmongodb:x:999:\n' >/etc/group \
 && ln -s /opt/programs/bin/mongod /opt/programs/bin/mongodump /opt/programs/bin/mongorestore /opt/programs/bin/mongosh /opt/programs/bin/node /usr/local/bin/ \
 && install -d -o mongodb -g mongodb /data/db /data/configdb
ENV HOME=/data/db
VOLUME /data/db /data/configdb
EXPOSE 27017
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["mongod"]
