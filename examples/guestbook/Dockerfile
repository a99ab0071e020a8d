FROM scratch
COPY bin/guestbook /guestbook
USER 65532
ENTRYPOINT ["/guestbook", "-listen", ":8080"]
