apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: tsbup
  labels: {{- include "ingress.labels" . | nindent 4 }}
  annotations:
    ingressclass.kubernetes.io/is-default-class: {{ .Values.defaultClass | quote }}
spec:
  controller: traefik.io/ingress-controller
