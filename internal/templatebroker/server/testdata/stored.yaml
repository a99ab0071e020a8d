# One object of each kind, with every field, as clusters have stored them. Only add to this file.
apiVersion: tsbup.dev/v1alpha1
kind: TemplateBroker
metadata: {name: template-service-broker}
spec:
  components: [server, registration, starter-templates]
  templateNamespaces: [team]
  image: example.com/tsbup:1
  nodeSelector: {pool: a}
  logLevel: 2
status:
  observedGeneration: 1
  conditions:
    - {type: Ready, status: "True", reason: Ready, message: ready, observedGeneration: 1, lastTransitionTime: "2026-01-01T00:00:00Z"}
  starterTemplates: [redis]
---
apiVersion: template.openshift.io/v1
kind: Template
metadata: {name: stored, namespace: default}
message: Made ${NAME}.
labels: {app: stored}
parameters:
  - {name: NAME, displayName: Name, description: A name., value: x, generate: expression, from: "[a-z]{4}", required: true}
objects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: "${NAME}"}}
---
apiVersion: template.openshift.io/v1
kind: TemplateInstance
metadata: {name: stored, namespace: default}
spec:
  instanceID: stored
  instanceName: mine
  template:
    metadata: {name: stored, namespace: default, annotations: {description: Stored.}}
    objects:
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: x}}
  secret: {name: stored-abcde, uid: "1"}
  requester: {username: ann, uid: "2", groups: [team], extra: {scope: [all]}}
status:
  conditions:
    - {type: Ready, status: "True", reason: Created, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}
  operation: {type: Provision, phase: Succeeded, startTime: "2026-01-01T00:00:00Z"}
  objects:
    - ref: {apiVersion: v1, kind: ConfigMap, namespace: default, name: x, uid: "3"}
      exposed: true
  bindings:
    - {id: b, requester: {username: bob}}
