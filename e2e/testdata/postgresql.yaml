apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServiceInstance
metadata: {name: applied}
spec:
  clusterServiceClassExternalName: postgresql
  clusterServicePlanExternalName: default
---
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServiceBinding
metadata: {name: applied}
spec:
  instanceRef: {name: applied}
