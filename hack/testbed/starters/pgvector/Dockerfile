# The real image is the official postgres one with the extension added. Here it brings its own server.
FROM postgres:17.6
COPY programs /opt/programs
RUN printf "listen_addresses = '*'\nunix_socket_directories = '/var/run/postgresql,/tmp'\n" >>"$(find /opt/programs/share -name postgresql.conf.sample)"
ENV PATH=/opt/programs/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
