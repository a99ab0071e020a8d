apiVersion: v1
kind: ServiceAccount
metadata:
  name: catalog-controller
  namespace: {{ .Release.Namespace }}
  labels: {{- include "catalog.componentLabels" "controller" | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: service-catalog:controller
  labels: {{- include "catalog.componentLabels" "controller" | nindent 4 }}
rules:
  - apiGroups: [servicecatalog.k8s.io]
    resources: [clusterserviceclasses, serviceclasses, clusterserviceplans, serviceplans, servicenames, plannames]
    verbs: [get, list, watch, create, update, patch, delete]
  # Users make and delete these. The controller records references and removes finalizers.
  - apiGroups: [servicecatalog.k8s.io]
    resources: [clusterservicebrokers, servicebrokers, serviceinstances, servicebindings]
    verbs: [get, list, watch, update, patch]
  - apiGroups: [servicecatalog.k8s.io]
    resources:
      - clusterservicebrokers/status
      - servicebrokers/status
      - clusterserviceclasses/status
      - serviceclasses/status
      - clusterserviceplans/status
      - serviceplans/status
      - serviceinstances/status
      - servicebindings/status
      - servicenames/status
      - plannames/status
    verbs: [update, patch]
  # Some clusters ask this of whoever makes a binding the owner of its Secret.
  - apiGroups: [servicecatalog.k8s.io]
    resources: [servicebindings/finalizers]
    verbs: [update]
  # Brokers' credentials, parameters, and the Secrets of bindings. The API server
  # admits a reference to a Secret only from a user who could get at it themselves.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, delete]
  # Whether a binding's requester may still read the Secret that it copies.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # The authority of a renewed serving certificate goes into caBundle.
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames: [v1beta1.servicecatalog.k8s.io, v1alpha1.servicecatalog.k8s.io]
    verbs: [get, update]
  # Brokers are told the UIDs of the cluster and of the instance's namespace.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: service-catalog:controller
  labels: {{- include "catalog.componentLabels" "controller" | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: service-catalog:controller
subjects:
  - kind: ServiceAccount
    name: catalog-controller
    namespace: {{ .Release.Namespace }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: service-catalog:leader-election
  namespace: {{ .Release.Namespace }}
  labels: {{- include "catalog.componentLabels" "controller" | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: service-catalog:leader-election
  namespace: {{ .Release.Namespace }}
  labels: {{- include "catalog.componentLabels" "controller" | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: service-catalog:leader-election
subjects:
  - kind: ServiceAccount
    name: catalog-controller
    namespace: {{ .Release.Namespace }}
{{- end }}
