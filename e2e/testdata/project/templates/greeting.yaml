apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: project-greeting
parameters:
  - name: GREETING
    required: true
objects:
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: greeting
      annotations:
        template.openshift.io/expose-greeting: "{.data.greeting}"
    data:
      greeting: ${GREETING}
