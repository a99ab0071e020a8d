# What the scripts' broker offers.
services:
  - id: 0b6f3c1e-52a7-4d0e-9c55-7e1a4f8d2b90
    name: database
    description: Keeps rows
    tags: [sql, storage]
    bindable: true
    bindings_retrievable: true
    plan_updateable: true
    plans:
      - id: 6d2a9e47-1c38-4b7f-a0d3-95c8e21f7a64
        name: small
        description: For tests
        metadata: {labels: {tier: bronze}}
        schemas: &schemas
          service_instance:
            create: &parameters
              parameters:
                $schema: http://json-schema.org/draft-04/schema#
                type: object
                additionalProperties: false
                properties:
                  size: {type: integer, minimum: 1, default: 1, description: Gigabytes of disk}
                  version: {type: string}
                  backups: {type: boolean}
                  mode: {enum: [fast, safe]}
                  zones: {type: array}
                  password: {type: string, x-generated: true}
            update: *parameters
      - id: 9c1f5b20-7e44-4a69-8d13-2b7a6c0e4f58
        name: large
        description: For demos
        free: false
        metadata: {labels: {tier: gold}}
        schemas: *schemas
  - id: 3e8d7a52-90b1-4c6f-b274-d15f0a9c8e63
    name: cache
    description: "Forgets \e[2Jquickly"
    tags: [memory, storage]
    bindable: true
    plans:
      - {id: 71b4c9d8-2f05-4e3a-96c7-08e5d3a1b2f4, name: default, description: The only one}
  - id: a5c20e6b-d847-4b19-83fa-6e9b1c7d0254
    name: monitor
    description: Watches a site
    bindable: false
    plans:
      - id: f4096d3a-5b8e-47c2-a1d0-c3e7829b5f16
        name: default
        description: The only one
        schemas:
          service_instance:
            create:
              parameters:
                $schema: http://json-schema.org/draft-04/schema#
                type: object
                required: [site]
                properties:
                  site: {type: string}
