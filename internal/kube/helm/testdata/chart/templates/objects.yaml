apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: {{ .Values.selector }}
  template:
    metadata:
      labels:
        app: {{ .Values.selector }}
    spec:
      containers: [{name: app, image: app}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: data
immutable: true
data:
  key: {{ .Values.data }}
