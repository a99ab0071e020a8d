# A strategic merge patch for the DNS of a new cluster, in any version of Kubernetes.
spec:
  # On one machine a second replica adds no safety, only time and memory.
  replicas: 1
  template:
    spec:
      containers:
        - name: coredns
          # If it starts before kube-proxy, as after a restart, a connection to
          # the API's Service hangs for 30 seconds. The engine resolves this name.
          env:
            - {name: KUBERNETES_SERVICE_HOST, value: $CONTROL_PLANE.}
            - {name: KUBERNETES_SERVICE_PORT, value: "6443"}
          # By default, a probe that comes too early is repeated only after ten seconds.
          readinessProbe:
            periodSeconds: 1
            failureThreshold: 10
