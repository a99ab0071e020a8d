apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: settings
  annotations:
    description: One ConfigMap, so that an instance costs nothing but the catalog's and the broker's work.
parameters:
  - {name: NAME, required: true}
objects:
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: ${NAME}
      annotations:
        template.openshift.io/expose-name: "{.data.name}"
    data:
      name: ${NAME}
