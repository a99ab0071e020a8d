# For its psql.
FROM postgres:17.6
COPY publish.sh /usr/local/bin/
USER postgres
ENTRYPOINT ["bash", "/usr/local/bin/publish.sh"]
