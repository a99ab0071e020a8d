# A template with markup in every field that the console shows.
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: markup
  annotations:
    openshift.io/display-name: <b class="injected">title</b>
    description: <img class="injected" src="x" onerror="console.error('ran')">description
    openshift.io/long-description: <script class="injected">console.error('ran')</script>long
    openshift.io/documentation-url: javascript:console.error('ran')
    iconClass: '"><i class="injected">icon</i>'
    tags: <u class="injected">tag</u>
parameters:
  - name: GREETING
    displayName: <b class="injected">label</b>
    description: <a class="injected" href="#">help</a>
    value: '"><b class="injected">value</b>'
objects:
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: markup
      annotations:
        template.openshift.io/expose-greeting: "{.data.greeting}"
    data:
      greeting: ${GREETING}
