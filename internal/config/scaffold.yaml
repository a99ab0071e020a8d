# yaml-language-server: $schema=https://raw.githubusercontent.com/tsbup/tsbup/main/docs/tsbup.schema.json
#
# What "tsbup start" makes. Paths are relative to this file.
# A tsbup.local.yaml beside it, which you do not commit, overrides any key for one checkout.
apiVersion: tsbup.dev/v1alpha1
kind: Environment
name: {{ quote .Name }} # of the cluster

# Each service of a Compose file becomes a service here.
{{- range .Compose.Files }}
compose: {{ quote . }} # or {files: [...], services: [...], profiles: [...], envFile: ...}
{{- else }}
# compose: compose.yaml
{{- end }}

# Each service is provisioned and bound, with its credentials in a Secret of its name.
# "tsbup exec -- CMD" hands them to CMD as variables: DB_URI, DB_HOST and so on.
# "tsbup catalog" lists the classes, and "tsbup describe class NAME" their parameters.
services:
{{- range $name, $service := .AllServices }}
  {{ quote $name }}:
    class: {{ quote $service.Class }}
{{- end }}
  # db:
  #   class: postgresql
  #   port: 5432 # open on 127.0.0.1 for as long as the cluster runs; or auto
  #   parameters: {DATABASE: shop}
  #   env: {DATABASE_URL: uri} # one more variable, under the name that your app reads
  # cache: {class: redis}
  # search: # any image, with the keys of a Compose service
  #   image: getmeili/meilisearch:v1.12
  #   ports: [7700]
  #   environment: {MEILI_ENV: development}
  #   env: {SEARCH_URL: "http://{.host}:{.port}"}

# More classes, from your own templates or from other brokers.
# templates: [./templates]
# mapImages: {"app:latest": "shop:dev"} # an image that you built, for a template's stream
# brokers:
#   mine: {url: "http://localhost:8080"}

# Your own workloads.
# images: [{name: "shop:dev", build: .}] # or only its name, if the container engine has it
# charts:
#   shop: {chart: ./chart, values: [./dev.yaml]}
# manifests: [./deploy]

# The cluster itself.
# nodeImage: kindest/node:v1.34.3
# workers: 1
# publish: ["8080:30080"]
# mounts: ["./data:/data"]
# disable: [starter-templates]
# set: {service-catalog.logLevel: 4}
