---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: templates.template.openshift.io
spec:
  group: template.openshift.io
  names:
    kind: Template
    listKind: TemplateList
    plural: templates
    singular: template
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.annotations.openshift\.io/display-name
      name: Display name
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Template is a list of objects with parameters. In a template
          namespace it is a service class.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          labels:
            additionalProperties:
              type: string
            description: ObjectLabels are added to every object.
            type: object
          message:
            description: Message tells the user what was made. It may refer to parameters.
            type: string
          metadata:
            type: object
          objects:
            description: |-
              Objects are made for each instance. In their strings, ${NAME} stands for a
              parameter's text, and a whole "${{NAME}}" for its value as JSON.
            items:
              type: object
              x-kubernetes-preserve-unknown-fields: true
            type: array
          parameters:
            description: Parameters are the values that the user may choose.
            items:
              description: Parameter is a named value that a template's objects refer
                to.
              properties:
                description:
                  description: Description says what the parameter is for.
                  type: string
                displayName:
                  description: DisplayName is the name to show to people.
                  type: string
                from:
                  description: From is the expression to generate from, such as [a-z0-9]{16}.
                  type: string
                generate:
                  description: Generate is "expression" for a value that is made at
                    random when there is no other.
                  type: string
                name:
                  description: Name consists of letters, digits and underscores.
                  type: string
                required:
                  description: Required refuses an empty value.
                  type: boolean
                value:
                  description: Value is the default. A number or a boolean counts
                    as its text.
                  x-kubernetes-preserve-unknown-fields: true
              required:
              - name
              type: object
            type: array
        type: object
    served: true
    storage: true
    subresources: {}
