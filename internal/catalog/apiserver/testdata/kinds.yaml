# One object of each kind, as a user would write it.
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ClusterServiceBroker
metadata: {name: cool}
spec:
  url: https://broker.example.com
  relistDuration: 15m0s
  authInfo:
    basic:
      secretRef: {namespace: default, name: auth}
  catalogRestrictions:
    serviceClass: ["spec.externalName in (cool, warm)"]
    servicePlan: ["spec.free=true"]
---
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServiceBroker
metadata: {name: local}
spec:
  url: http://local.example.com
  relistBehavior: Manual
  authInfo:
    bearer:
      secretRef: {name: auth}
---
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ClusterServiceClass
metadata: {name: 0b6f3c1e-52a7-4d0e-9c55-7e1a4f8d2b90}
spec:
  clusterServiceBrokerName: cool
  externalName: cool
  externalID: 0b6f3c1e-52a7-4d0e-9c55-7e1a4f8d2b90
  description: A cool service
  bindable: true
---
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ClusterServicePlan
metadata: {name: 6d2a9e47-1c38-4b7f-a0d3-95c8e21f7a64}
spec:
  clusterServiceBrokerName: cool
  clusterServiceClassRef: {name: 0b6f3c1e-52a7-4d0e-9c55-7e1a4f8d2b90}
  externalName: chilly
  externalID: 6d2a9e47-1c38-4b7f-a0d3-95c8e21f7a64
  description: A cool plan
  free: true
---
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServiceClass
metadata: {name: c1}
spec: {serviceBrokerName: local, externalName: queue, externalID: c1, description: A queue}
---
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServicePlan
metadata: {name: p1}
spec:
  serviceBrokerName: local
  serviceClassRef: {name: c1}
  externalName: short
  externalID: p1
  description: A short queue
---
apiVersion: servicecatalog.k8s.io/v1alpha1
kind: ServiceName
metadata: {name: CoolService}
spec: {serviceGUID: 0b6f3c1e-52a7-4d0e-9c55-7e1a4f8d2b90}
---
apiVersion: servicecatalog.k8s.io/v1alpha1
kind: PlanName
metadata: {name: CoolPlan}
spec: {serviceName: CoolService, planGUID: 6d2a9e47-1c38-4b7f-a0d3-95c8e21f7a64}
---
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServiceInstance
metadata: {name: db}
spec:
  clusterServiceClassExternalName: CoolService
  clusterServicePlanExternalName: CoolPlan
  parameters:
    storage: {size: 1, zones: [a, b]}
  parametersFrom:
    - secretKeyRef: {name: extra, key: json}
---
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServiceBinding
metadata: {name: app}
spec:
  instanceRef: {name: db}
  secretTransforms:
    - renameKey: {from: uri, to: DATABASE_URL}
    - addKey: {key: address, jsonPathExpression: "{.host}:{.port}"}
    - addKeysFrom:
        secretRef: {namespace: default, name: extra}
    - removeKey: {key: host}
