apiVersion: v1
kind: ServiceAccount
metadata:
  name: ingress
  namespace: {{ .Release.Namespace }}
  labels: {{- include "ingress.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ingress:server
  labels: {{- include "ingress.labels" . | nindent 4 }}
rules:
  # Traefik does not start without any one of these. An Ingress may name a Secret with its certificate.
  - apiGroups: [""]
    resources: [nodes, secrets, services]
    verbs: [list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingressclasses, ingresses]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses/status]
    verbs: [update]
  {{- if .Values.loadBalancers }}
  - apiGroups: [""]
    resources: [services/status]
    verbs: [update]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ingress:server
  labels: {{- include "ingress.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "ingress:server"}
subjects:
  - {kind: ServiceAccount, name: ingress, namespace: {{ .Release.Namespace }}}
