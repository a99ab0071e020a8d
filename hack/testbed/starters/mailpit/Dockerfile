# The pages' scripts are missing, since only npm builds them. The API is whole.
FROM scratch
COPY programs/bin/mailpit /mailpit
EXPOSE 1025 1110 8025
ENTRYPOINT ["/mailpit"]
