# Any of the workloads' bases has the shell and the tools that the official image has.
FROM tsbup-dev/packages:memcached
COPY programs /opt/programs
RUN printf 'root:x:0:0::/root:/bin/bash\nrabbitmq:x:999:999::/var/lib/rabbitmq:/bin/sh\n' >/etc/passwd \
 && printf 'root:x:0:\nrabbitmq:x:999:\n' >/etc/group \
 && ln -s mawk /usr/bin/awk && sed -i 's/^SYS_PREFIX=.*/SYS_PREFIX=/' /opt/programs/lib/rabbitmq/sbin/rabbitmq-defaults \
 && install -d -o rabbitmq -g rabbitmq -m 1777 /var/lib/rabbitmq /var/log/rabbitmq /etc/rabbitmq /etc/rabbitmq/conf.d \
 && echo 'log.console = true' >/etc/rabbitmq/conf.d/10-defaults.conf \
 && echo '[rabbitmq_management,rabbitmq_prometheus].' >/etc/rabbitmq/enabled_plugins
ENV PATH=/opt/programs/lib/rabbitmq/sbin:/opt/programs/lib/erlang/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/var/lib/rabbitmq LANG=C.UTF-8
VOLUME /var/lib/rabbitmq
EXPOSE 5672 15672
COPY entrypoint-lib.sh /usr/local/lib/
COPY docker-entrypoint.sh /usr/local/bin/
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["rabbitmq-server"]
