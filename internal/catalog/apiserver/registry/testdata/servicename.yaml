apiVersion: servicecatalog.k8s.io/v1alpha1
kind: ServiceName
metadata:
  name: example
spec:
  serviceGUID: x
status:
  brokerName: x
  conditions:
  - lastTransitionTime: "2026-01-02T03:04:05Z"
    message: x
    observedGeneration: 1
    reason: x
    status: x
    type: x
  externalName: x
  observedGeneration: 1
  removedFromBrokerCatalog: true
