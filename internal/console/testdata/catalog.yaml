# What the broker of the page's tests offers.
services:
  - id: site
    name: site
    description: Serves a page
    tags: [web]
    bindable: true
    bindings_retrievable: true
    plans:
      - id: site-default
        name: default
        description: The only one
        schemas:
          service_instance:
            create: &site
              parameters:
                type: object
                properties:
                  page: {type: string}
                  password: {type: string}
                  volume: {type: string, default: 1Gi, x-numbers: [{kind: quantity, minimum: "1"}]}
                  workers: {type: integer, maximum: 10}
            update: *site
  - id: queue
    name: queue
    description: Holds messages
    tags: [messaging]
    bindable: true
    plans:
      - id: queue-large
        name: large
        description: In three zones
        schemas:
          service_instance:
            create:
              parameters: {properties: {zone: {enum: [north, south, east], default: north}}}
      - id: queue-small
        name: small
        description: In two zones
        schemas:
          service_instance:
            create:
              parameters: {properties: {zone: {enum: [north, south], default: south}}}
          service_binding:
            create:
              parameters: {required: [topic], properties: {topic: {type: string}}}
  - id: broken
    name: broken
    description: Has no image
    metadata: {tsbup.dev/problems: [it needs a build]}
    plans:
      - id: broken-default
        name: default
        description: The only one
        schemas:
          service_instance:
            create:
              parameters: {properties: {colour: {type: string}}}
