apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServiceClass
metadata:
  name: example
spec:
  allowContextUpdates: true
  bindable: true
  bindingRetrievable: true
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
  instancesRetrievable: true
  planUpdatable: true
  requires:
  - x
  serviceBrokerName: x
  tags:
  - x
status:
  removedFromBrokerCatalog: true
