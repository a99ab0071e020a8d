# No role of a user writes a TemplateInstance: it says as whom the broker acts.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: template-service-broker:view
  labels:
    {{- include "labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [template.openshift.io]
    resources: [templates, templateinstances]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: template-service-broker:edit
  labels:
    {{- include "labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [template.openshift.io]
    resources: [templates]
    verbs: [create, update, patch, delete]
  # No such endpoint exists. Some clusters ask for this right of whoever makes
  # an object that holds up its owner's deletion.
  - apiGroups: [template.openshift.io]
    resources: [templateinstances/finalizers]
    verbs: [update]
