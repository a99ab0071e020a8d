# An instance of this one is ready at once.
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: settings
  annotations:
    description: Some settings
    tags: "small, quick,"
    openshift.io/display-name: Settings
    tsbup.dev/instance-name-parameter: NAME
parameters:
  - {name: NAME, value: settings}
  - {name: COLOR, value: red}
  - {name: SIZE, value: 1}
  - {name: SUFFIX, value: extra}
  - {name: PASSWORD, generate: expression, from: "[a-z]{24}", required: true}
objects:
  - apiVersion: v1
    kind: Secret
    metadata:
      name: ${NAME}-secret
      annotations:
        template.openshift.io/expose-password: "{.data.password}"
        template.openshift.io/base64-expose-encoded: "{.data.password}"
    stringData: {password: "${PASSWORD}"}
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: ${NAME}
      annotations:
        template.openshift.io/expose-color: "{.data.color}"
    data: {color: "${COLOR}", size: "${SIZE}"}
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: ${NAME}-${SUFFIX}
---
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: database
parameters:
  - {name: SERVICE_NAME, value: db}
  - {name: MODE, value: safe}
  - {name: PASSWORD, generate: expression, from: "[a-z]{24}"}
objects:
  - apiVersion: v1
    kind: Service
    metadata:
      name: ${SERVICE_NAME}
    spec:
      selector: {app: "${SERVICE_NAME}"}
      ports: [{port: 5432}]
  - apiVersion: v1
    kind: Secret
    metadata:
      name: ${SERVICE_NAME}
      annotations:
        template.openshift.io/expose-password: "{.data.password}"
    stringData: {password: "${PASSWORD}", mode: "${MODE}"}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: ${SERVICE_NAME}
    spec:
      storageClassName: on-first-use
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Gi}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: ${SERVICE_NAME}
    spec:
      selector: {matchLabels: {app: "${SERVICE_NAME}"}}
      template:
        metadata:
          labels: {app: "${SERVICE_NAME}"}
        spec:
          containers:
            - name: server
              image: example.com/database:1
              envFrom: [{secretRef: {name: "${SERVICE_NAME}"}}]
---
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: hooked
objects:
  - apiVersion: apps.openshift.io/v1
    kind: DeploymentConfig
    metadata: {name: db}
    spec:
      replicas: 1
      strategy:
        type: Recreate
        recreateParams:
          post:
            failurePolicy: Abort
            execNewPod: {containerName: server, command: [migrate]}
      template:
        metadata:
          labels: {app: db}
        spec:
          containers: [{name: server, image: "example.com/database:1"}]
---
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: silent
objects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {generateName: silent-}}
---
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: grant
parameters:
  - {name: ROLE, required: true}
objects:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: robot}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "${ROLE}"}
    subjects: [{kind: ServiceAccount, name: robot}]
---
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: anything
parameters:
  - {name: KIND, value: ConfigMap}
  - {name: NAMESPACE}
  - {name: TOKEN, value: none}
objects:
  - apiVersion: v1
    kind: ${KIND}
    metadata:
      name: anything
      namespace: ${NAMESPACE}
      labels: {token: "${TOKEN}"}
---
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: broken
parameters:
  - {name: PASSWORD, generate: expression, from: "[a-z]{0}"}
objects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: broken}}
---
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: own-role
objects:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: reader}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
    subjects: [{kind: ServiceAccount, name: default}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: reader}
    rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: stateful
objects:
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db}
    spec:
      selector: {matchLabels: {app: db}}
      template:
        metadata:
          labels: {app: db}
        spec:
          containers: [{name: server, image: "example.com/database:1"}]
      volumeClaimTemplates:
        - metadata: {name: data}
          spec:
            accessModes: [ReadWriteOnce]
            resources: {requests: {storage: 1Gi}}
---
# An editor may not make or change this one's Role.
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: privileged
  annotations:
    tsbup.dev/fixed-parameters: FLAVOR
parameters:
  - {name: NAME, value: reader}
  - {name: VERB, value: get}
  - {name: COLOR, value: red}
  - {name: FLAVOR, value: plain}
objects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: paint}, data: {color: "${COLOR}", flavor: "${FLAVOR}"}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: "${NAME}"}
    rules: [{apiGroups: [""], resources: [pods], verbs: ["${VERB}"]}]
---
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: one-shot
parameters:
  - {name: ROWS, value: 1}
objects:
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: db}
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{name: seed, image: "example.com/seed:1", args: ["${ROWS}"]}]
