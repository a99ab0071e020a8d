# Debian has version 2 of the registry, which reads the chart's configuration as version 3 does.
ARG BASE
FROM $BASE AS packages
FROM $BASE
COPY --from=packages /usr/bin/docker-registry /bin/registry
VOLUME /var/lib/registry
EXPOSE 5000
CMD ["registry"]
