# Every key of the project file, and each way to write one. Only add to this.
apiVersion: tsbup.dev/v1alpha1
kind: Environment
name: shop
namespace: dev
nodeImage: kindest/node:v1.34.3
workers: 2
publish: ["8080:30080"]
mounts: ["./data:/data:ro"]
kindConfig: kind.yaml
registryMirrors: {docker.io: "https://mirror.example.com"}
caCerts: ca.pem
registry: registry.example.com/tsbup
ephemeral: true
enable: [service-catalog]
disable: [starter-templates]
set:
  service-catalog: {logLevel: 4}
templates: [./templates, "https://example.com/template.yaml"]
mapImages: ["app:latest=shop:dev"]
brokers:
  mine: {url: "http://my-broker.default.svc:8080", basicSecret: login}
  theirs: {url: "https://broker.example.com", bearerSecret: token, ca: ca.pem}
with: [memcached]
services:
  db:
    class: postgresql
    plan: default
    parameters: {DATABASE: shop, REPLICAS: 2, PIN: 007, TUNING: {fsync: false}}
    env: {DATABASE_URL: uri}
  cache: {traits: [redis]}
  mariadb:
  legacy: {class: postgresql, seed: [./legacy.sql.gz]}
  queue: {class: rabbitmq, port: {amqp: 5672, 15672: auto}}
  search: {image: "search:1", ports: [7700], environment: {MODE: dev}, env: {SEARCH_URL: "http://{.host}:{.port}"}}
images: [shop:dev]
charts:
  app: ./chart
  issuer: {chart: issuer, repo: "https://charts.example.com", version: 1.2.3, namespace: tls, values: tls.yaml, set: {replicas: 2}}
manifests: [./deploy]
compose: {files: [compose.yaml], services: [web], profiles: [debug], envFile: dev.env}
setup:
  - {run: go run ./cmd/migrate up, inputs: [./migrations]}
  - {job: migrate, inputs: ./deploy, services: db}
  - {seed: ./fixtures, services: [db]}
