apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: template-service-broker:broker
  labels: {{- include "labels" . | nindent 4 }}
rules:
  # A template's objects are made, read and deleted as the user who asked.
  - apiGroups: [""]
    resources: [users, groups, serviceaccounts]
    verbs: [impersonate]
  # This is uids and userextras/KEY. The keys are open-ended, and RBAC has no pattern for them.
  - apiGroups: [authentication.k8s.io]
    resources: ["*"]
    verbs: [impersonate]
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # In every namespace, so that templateNamespaces can change without RBAC changing.
  - apiGroups: [template.openshift.io]
    resources: [templates]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [tsbup-image-streams]
    verbs: [get]
  # An instance's state is a TemplateInstance and a Secret in the user's namespace.
  - apiGroups: [template.openshift.io]
    resources: [templateinstances]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, delete]
  # Whether a namespace is being deleted, and whether a claim binds only once it is used.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: template-service-broker:broker
  labels: {{- include "labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "template-service-broker:broker"}
subjects:
  - {kind: ServiceAccount, name: template-service-broker, namespace: {{ quote .Release.Namespace }}}
---
# Nobody logs in as this user. The broker makes dry runs in its name, to learn
# whether a change that came from a Secret is one that an editor could make.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: template-service-broker:any-editor
  labels: {{- include "labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: User, name: "system:template-service-broker:any-editor"}
