# The official image has the program at this path too, on Alpine. conda-forge's build needs the C library's loader.
ARG BASE
FROM $BASE
COPY traefik /usr/local/bin/
EXPOSE 80
CMD ["traefik"]
