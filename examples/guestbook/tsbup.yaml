# yaml-language-server: $schema=../../docs/tsbup.schema.json
#
# The services alone. The app and its tests run on this machine.
apiVersion: tsbup.dev/v1alpha1
kind: Environment
name: guestbook
services:
  db:
    class: postgresql
    parameters: {DATABASE: guestbook}
    env: {DATABASE_URL: uri}
  cache:
    class: redis
    env: {REDIS_URL: uri}
