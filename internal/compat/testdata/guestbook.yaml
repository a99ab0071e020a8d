# yaml-language-server: $schema=../../docs/tsbup.schema.json
#
# The same services, with the app in the cluster too. "make deploy" builds its image first.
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
images: ["guestbook:dev"]
manifests: [./deploy]
