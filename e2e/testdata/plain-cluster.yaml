# A database on a claim behind a Service, and a client that finds it by name.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 100Mi}
---
apiVersion: v1
kind: Service
metadata: {name: server}
spec:
  selector: {app: server}
  ports:
    - port: 5432
---
apiVersion: v1
kind: Pod
metadata:
  name: server
  labels: {app: server}
spec:
  containers:
    - name: postgres
      image: postgres:17.6
      env:
        - {name: POSTGRES_PASSWORD, value: example}
      readinessProbe:
        exec:
          command: [pg_isready, --host, 127.0.0.1]
        periodSeconds: 1
      volumeMounts:
        - {name: data, mountPath: /var/lib/postgresql/data}
  volumes:
    - name: data
      persistentVolumeClaim: {claimName: data}
