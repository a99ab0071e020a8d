# Whoever has this role is believed about who is asking, and so can act as any user.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: template-service-broker:client
  labels: {{- include "labels" . | nindent 4 }}
rules:
  - nonResourceURLs: [/brokers/template.openshift.io/*]
    verbs: [get, put, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: template-service-broker:client
  labels: {{- include "labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "template-service-broker:client"}
subjects:
  - {kind: ServiceAccount, name: template-service-broker-client, namespace: {{ quote .Release.Namespace }}}
