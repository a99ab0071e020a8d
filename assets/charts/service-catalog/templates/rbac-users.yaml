# The cluster adds what view may do to edit, and what edit may do to admin.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: service-catalog:view
  labels:
    {{- include "catalog.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [servicecatalog.k8s.io]
    resources: [servicebrokers, serviceclasses, serviceplans, serviceinstances, servicebindings]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: service-catalog:edit
  labels:
    {{- include "catalog.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [servicecatalog.k8s.io]
    resources: [servicebrokers, serviceclasses, serviceplans, serviceinstances, servicebindings]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: service-catalog:browse
  labels: {{- include "catalog.labels" . | nindent 4 }}
rules:
  - apiGroups: [servicecatalog.k8s.io]
    resources: [clusterserviceclasses, clusterserviceplans, servicenames, plannames]
    verbs: [get, list, watch]
---
# Everyone may see what is on offer to the whole cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: service-catalog:browse
  labels: {{- include "catalog.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: service-catalog:browse
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated
---
# An implementation of servicebinding.io, if the cluster has one, gets this role by its label.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: service-catalog:provisioned-services
  labels:
    {{- include "catalog.labels" . | nindent 4 }}
    servicebinding.io/controller: "true"
rules:
  - apiGroups: [servicecatalog.k8s.io]
    resources: [servicebindings]
    verbs: [get, list, watch]
