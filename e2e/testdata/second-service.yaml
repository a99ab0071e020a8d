apiVersion: v1
kind: Service
metadata: {name: catalog-names, namespace: service-catalog}
spec:
  selector: {app.kubernetes.io/name: service-catalog, app.kubernetes.io/component: apiserver}
  ports:
    - {name: https, port: 443, targetPort: https}
