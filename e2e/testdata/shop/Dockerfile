FROM scratch
COPY shop /shop
COPY build /build
ENTRYPOINT ["/shop"]
