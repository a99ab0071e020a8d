# Like the official image, it has the server and nothing else.
FROM scratch
COPY programs/bin/nats-server /nats-server
EXPOSE 4222 8222 6222
ENTRYPOINT ["/nats-server"]
