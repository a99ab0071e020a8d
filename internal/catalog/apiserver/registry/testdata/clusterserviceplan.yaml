apiVersion: servicecatalog.k8s.io/v1beta1
kind: ClusterServicePlan
metadata:
  name: example
spec:
  bindable: true
  clusterServiceBrokerName: x
  clusterServiceClassRef:
    name: x
  defaultBindParameters:
    key: 1
  defaultProvisionParameters:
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
  description: x
  externalID: x
  externalMetadata:
    key: 1
  externalName: x
  free: true
  instanceCreateParameterSchema:
    key: 1
  instanceUpdateParameterSchema:
    key: 1
  maintenanceInfo:
    description: x
    version: x
  maximumPollingDuration: 1h0m0s
  planUpdatable: true
  serviceBindingCreateParameterSchema:
    key: 1
  serviceBindingCreateResponseSchema:
    key: 1
status:
  removedFromBrokerCatalog: true
