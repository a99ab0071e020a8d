apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: vault
  annotations:
    description: A generated password and a second object, with no pod, so that a hundred fit on a small node.
parameters:
  - {name: NAME, required: true}
  - {name: PASSWORD, generate: expression, from: "[a-z0-9]{24}"}
objects:
  - apiVersion: v1
    kind: Secret
    metadata:
      name: ${NAME}-password
      annotations:
        template.openshift.io/expose-password: "{.data.password}"
    stringData:
      password: ${PASSWORD}
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: ${NAME}
    data:
      password: ${PASSWORD}
