---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: templateinstances.template.openshift.io
spec:
  group: template.openshift.io
  names:
    kind: TemplateInstance
    listKind: TemplateInstanceList
    plural: templateinstances
    singular: templateinstance
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.instanceName
      name: Instance
      type: string
    - jsonPath: .spec.template.metadata.name
      name: Template
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          TemplateInstance is the broker's record of one service instance, and the
          owner of the instance's objects. Only the broker writes it, spec and status
          at once, so there is no status subresource.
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
          metadata:
            type: object
          spec:
            description: TemplateInstanceSpec is what was asked for, and by whom.
            properties:
              instanceID:
                description: InstanceID is the Open Service Broker API's ID of the
                  instance.
                type: string
              instanceName:
                description: InstanceName is the platform's name for the instance,
                  if it gave one.
                type: string
              requester:
                description: Requester asked for the latest operation, which is done
                  in their name.
                properties:
                  extra:
                    additionalProperties:
                      items:
                        type: string
                      type: array
                    type: object
                  groups:
                    items:
                      type: string
                    type: array
                  uid:
                    type: string
                  username:
                    type: string
                required:
                - username
                type: object
              secret:
                description: Secret holds the parameters' values and the objects made
                  from them.
                properties:
                  name:
                    type: string
                  uid:
                    description: |-
                      UID is a type that holds unique ID values, including UUIDs.  Because we
                      don't ONLY use UUIDs, this is an alias to string.  Being a type captures
                      intent and helps make sure that UIDs and names do not get conflated.
                    type: string
                required:
                - name
                - uid
                type: object
              template:
                description: Template is a copy, so that the original may change or
                  go.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            required:
            - instanceID
            - requester
            - template
            type: object
          status:
            description: TemplateInstanceStatus is how far the broker has come.
            properties:
              bindings:
                description: Bindings are those that the platform holds.
                items:
                  description: InstanceBinding is one binding to an instance.
                  properties:
                    id:
                      description: ID is the Open Service Broker API's ID of the binding.
                      type: string
                    requester:
                      description: Requester is the user as whom its credentials are
                        read.
                      properties:
                        extra:
                          additionalProperties:
                            items:
                              type: string
                            type: array
                          type: object
                        groups:
                          items:
                            type: string
                          type: array
                        uid:
                          type: string
                        username:
                          type: string
                      required:
                      - username
                      type: object
                  required:
                  - id
                  - requester
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - id
                x-kubernetes-list-type: map
              conditions:
                description: Conditions has Ready and, after a failed provision, InstantiateFailure.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              objects:
                description: Objects are listed before they are made, and get their
                  UID afterwards.
                items:
                  description: InstanceObject is one object of an instance.
                  properties:
                    exposed:
                      description: Exposed is true if bindings take credentials from
                        the object.
                      type: boolean
                    ref:
                      description: ObjectReference identifies an object.
                      properties:
                        apiVersion:
                          type: string
                        kind:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                        uid:
                          description: |-
                            UID is a type that holds unique ID values, including UUIDs.  Because we
                            don't ONLY use UUIDs, this is an alias to string.  Being a type captures
                            intent and helps make sure that UIDs and names do not get conflated.
                          type: string
                      required:
                      - apiVersion
                      - kind
                      - name
                      - namespace
                      type: object
                  required:
                  - ref
                  type: object
                type: array
              operation:
                description: Operation is the latest operation, finished or not.
                properties:
                  phase:
                    description: Phase is the step that an operation is at.
                    type: string
                  startTime:
                    format: date-time
                    type: string
                  type:
                    description: OperationType says what an operation does.
                    type: string
                required:
                - phase
                - startTime
                - type
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
