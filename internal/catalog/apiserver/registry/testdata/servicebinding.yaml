apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServiceBinding
metadata:
  name: example
spec:
  externalID: x
  instanceRef:
    name: x
  parameters:
    key: 1
  parametersFrom:
  - secretKeyRef:
      key: x
      name: x
  secretName: x
  secretTransforms:
  - addKey:
      jsonPathExpression: x
      key: x
      stringValue: x
      value: eA==
    addKeysFrom:
      secretRef:
        name: x
        namespace: x
    removeKey:
      key: x
    renameKey:
      from: x
      to: x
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
  defaultBindParameters:
    key: 1
  defaultSecretTransforms:
  - addKey:
      jsonPathExpression: x
      key: x
      stringValue: x
      value: eA==
    addKeysFrom:
      secretRef:
        name: x
        namespace: x
    removeKey:
      key: x
    renameKey:
      from: x
      to: x
  externalProperties:
    parameterChecksum: x
    parameters:
      key: 1
    userInfo:
      extra:
        key:
        - x
      groups:
      - x
      uid: x
      username: x
  inProgressProperties:
    parameterChecksum: x
    parameters:
      key: 1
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
  reconciledGeneration: 1
  unbindStatus: x
