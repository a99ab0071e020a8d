apiVersion: servicecatalog.k8s.io/v1beta1
kind: ClusterServiceBroker
metadata:
  name: example
spec:
  authInfo:
    basic:
      secretRef:
        name: x
        namespace: x
    bearer:
      secretRef:
        name: x
        namespace: x
  caBundle: eA==
  catalogRestrictions:
    serviceClass:
    - x
    servicePlan:
    - x
  insecureSkipTLSVerify: true
  relistBehavior: x
  relistDuration: 1h0m0s
  relistRequests: 1
  updateParameters: Changed
  url: x
status:
  conditions:
  - lastTransitionTime: "2026-01-02T03:04:05Z"
    message: x
    observedGeneration: 1
    reason: x
    status: x
    type: x
  lastCatalogRetrievalTime: "2026-01-02T03:04:05Z"
  lastConditionState: x
  observedGeneration: 1
  operationStartTime: "2026-01-02T03:04:05Z"
  reconciledGeneration: 1
