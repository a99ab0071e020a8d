# yaml-language-server: $schema=../../docs/tsbup.schema.json
#
# "make deploy" builds the image and starts it all. "tsbup start --skip manifests" starts the services alone.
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
setup:
  - {run: go run . -migrate, inputs: [./migrations], services: [db]}
  - {seed: ./fixtures, services: [db]}
images: ["guestbook:dev"]
manifests: [./deploy]
