apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServiceInstance
metadata:
  name: example
spec:
  classSelector:
    matchExpressions:
    - key: x
      operator: x
      values:
      - x
    matchLabels:
      key: x
  clusterServiceClassExternalID: x
  clusterServiceClassExternalName: x
  clusterServiceClassName: x
  clusterServiceClassRef:
    name: x
  clusterServicePlanExternalID: x
  clusterServicePlanExternalName: x
  clusterServicePlanName: x
  clusterServicePlanRef:
    name: x
  externalID: x
  parameters:
    key: 1
  parametersFrom:
  - secretKeyRef:
      key: x
      name: x
  planSelector:
    matchExpressions:
    - key: x
      operator: x
      values:
      - x
    matchLabels:
      key: x
  serviceClassExternalID: x
  serviceClassExternalName: x
  serviceClassName: x
  serviceClassRef:
    name: x
  servicePlanExternalID: x
  servicePlanExternalName: x
  servicePlanName: x
  servicePlanRef:
    name: x
  updateRequests: 1
  userInfo:
    extra:
      key:
      - x
    groups:
    - x
    uid: x
    username: x
status:
  asyncOpInProgress: true
  conditions:
  - lastTransitionTime: "2026-01-02T03:04:05Z"
    message: x
    observedGeneration: 1
    reason: x
    status: x
    type: x
  currentOperation: x
  dashboardURL: x
  defaultProvisionParameters:
    key: 1
  deprovisionStatus: x
  externalProperties:
    clusterServicePlanExternalID: x
    clusterServicePlanExternalName: x
    maintenanceVersion: x
    parameterChecksum: x
    parameters:
      key: 1
    servicePlanExternalID: x
    servicePlanExternalName: x
    userInfo:
      extra:
        key:
        - x
      groups:
      - x
      uid: x
      username: x
  inProgressProperties:
    clusterServicePlanExternalID: x
    clusterServicePlanExternalName: x
    maintenanceVersion: x
    parameterChecksum: x
    parameters:
      key: 1
    servicePlanExternalID: x
    servicePlanExternalName: x
    userInfo:
      extra:
        key:
        - x
      groups:
      - x
      uid: x
      username: x
  lastConditionState: x
  lastOperation: x
  observedGeneration: 1
  operationStartTime: "2026-01-02T03:04:05Z"
  orphanMitigationInProgress: true
  parametersFromApproval: x
  provisionStatus: x
  reconciledGeneration: 1
  unusable: true
  userSpecifiedClassName: x
  userSpecifiedPlanName: x
