apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: nginx:1.28.0
          env:
            - {name: EDIT, value: "%d"}
          readinessProbe:
            httpGet: {port: 80}
            periodSeconds: 1
