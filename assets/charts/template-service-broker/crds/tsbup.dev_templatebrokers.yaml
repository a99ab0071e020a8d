---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: templatebrokers.tsbup.dev
spec:
  group: tsbup.dev
  names:
    kind: TemplateBroker
    listKind: TemplateBrokerList
    plural: templatebrokers
    singular: templatebroker
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          TemplateBroker tells the operator how to deploy the template broker. The
          broker may impersonate any user, so whoever may edit this object is as
          strong as a cluster administrator.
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
            default: {}
            description: TemplateBrokerSpec is the wanted deployment. Every field
              is optional.
            properties:
              components:
                default:
                - server
                - registration
                - starter-templates
                description: Components are the parts to deploy. One that is left
                  out is removed.
                items:
                  description: Component is a part of the broker's deployment.
                  enum:
                  - server
                  - registration
                  - starter-templates
                  type: string
                type: array
                x-kubernetes-list-type: set
              image:
                description: Image is the broker's image. The default is the operator's
                  own.
                type: string
              logLevel:
                default: 0
                description: |-
                  LogLevel is the broker's verbosity. From 2 it logs every request.
                  Levels above 6 are refused, because they would log the bodies of Secrets.
                format: int32
                maximum: 6
                minimum: 0
                type: integer
              nodeSelector:
                additionalProperties:
                  type: string
                description: NodeSelector limits the nodes that run a broker. By default
                  all do.
                type: object
              templateNamespaces:
                default:
                - templates
                - openshift
                description: |-
                  TemplateNamespaces are the namespaces whose Templates are service classes.
                  Of two Templates with one name, the earlier namespace's keeps the name.
                items:
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  type: string
                type: array
                x-kubernetes-list-type: set
            type: object
          status:
            description: TemplateBrokerStatus is what the operator last saw.
            properties:
              conditions:
                description: Conditions has Ready, and one condition for each wanted
                  component.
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
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              starterTemplates:
                description: |-
                  StarterTemplates are those that were installed once. One that a user has
                  removed since is not brought back while it is listed here.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: set
            type: object
        type: object
        x-kubernetes-validations:
        - message: a cluster has one TemplateBroker, named template-service-broker
          rule: self.metadata.name == 'template-service-broker'
    served: true
    storage: true
    subresources:
      status: {}
