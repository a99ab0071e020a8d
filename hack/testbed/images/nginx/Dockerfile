ARG BASE
FROM $BASE
SHELL ["/bin/busybox", "sh", "-c"]
# The official build keeps its temporary files in /var/cache/nginx, and logs to the container's streams.
RUN /bin/busybox --install -s /bin \
 && printf 'root:x:0:0::/root:/bin/sh\nnginx:x:101:101::/:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n' >/etc/passwd \
 && printf 'root:x:0:\nnginx:x:101:\nnogroup:x:65534:\n' >/etc/group \
 && mkdir -p /run /var/cache/nginx /var/log/nginx && mkdir -p /tmp && chmod 1777 /tmp \
 && rm -rf /var/lib/nginx && ln -s /var/cache/nginx /var/lib/nginx \
 && ln -s /dev/stdout /var/log/nginx/access.log && ln -s /dev/stderr /var/log/nginx/error.log
COPY nginx.conf /etc/nginx/
STOPSIGNAL SIGQUIT
EXPOSE 80
CMD ["nginx", "-g", "daemon off;"]
