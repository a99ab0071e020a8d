apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: template-service-broker:operator
  labels: {{- include "labels" . | nindent 4 }}
rules:
  - apiGroups: [tsbup.dev]
    resources: [templatebrokers]
    verbs: [get, list, watch]
  - apiGroups: [tsbup.dev]
    resources: [templatebrokers/status]
    verbs: [update]
  # It relists when a template changes, and keeps the starter templates.
  - apiGroups: [template.openshift.io]
    resources: [templates]
    verbs: [get, list, watch, create, update, delete]
  # It relists when the image streams change, too.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [tsbup-image-streams]
    verbs: [list, watch]
  # RBAC cannot limit create to a name.
  - apiGroups: [servicecatalog.k8s.io]
    resources: [clusterservicebrokers]
    verbs: [create]
  - apiGroups: [servicecatalog.k8s.io]
    resources: [clusterservicebrokers]
    resourceNames: [template-service-broker]
    verbs: [get, watch, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: template-service-broker:operator
  labels: {{- include "labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "template-service-broker:operator"}
subjects:
  - {kind: ServiceAccount, name: operator, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: operator
  namespace: {{ .Release.Namespace }}
  labels: {{- include "labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [configmaps, secrets, services]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [get, list, watch, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: operator
  namespace: {{ .Release.Namespace }}
  labels: {{- include "labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: operator}
subjects:
  - {kind: ServiceAccount, name: operator, namespace: {{ quote .Release.Namespace }}}
