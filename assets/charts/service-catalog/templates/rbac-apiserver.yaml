apiVersion: v1
kind: ServiceAccount
metadata:
  name: catalog-apiserver
  namespace: {{ .Release.Namespace }}
  labels: {{- include "catalog.componentLabels" "apiserver" | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: service-catalog:apiserver
  labels: {{- include "catalog.componentLabels" "apiserver" | nindent 4 }}
rules:
  # The cluster says who a caller is and what they may do.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # Nothing is created in a namespace that is missing or being deleted.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: service-catalog:apiserver
  labels: {{- include "catalog.componentLabels" "apiserver" | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: service-catalog:apiserver
subjects:
  - kind: ServiceAccount
    name: catalog-apiserver
    namespace: {{ .Release.Namespace }}
---
# Lets the server read the CA by which it knows the cluster's aggregator.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: service-catalog:apiserver
  namespace: kube-system
  labels: {{- include "catalog.componentLabels" "apiserver" | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: extension-apiserver-authentication-reader
subjects:
  - kind: ServiceAccount
    name: catalog-apiserver
    namespace: {{ .Release.Namespace }}
