metadata:
  namespace: templates
  name: cache
  annotations:
    description: A cache.
    tags: " cache, quick,,cache"
    iconClass: icon-cache
    openshift.io/display-name: Cache
    openshift.io/long-description: A cache that forgets.
    openshift.io/provider-display-name: Example
    openshift.io/documentation-url: https://example.com/docs
    openshift.io/support-url: https://example.com/support
    tsbup.dev/instance-name-parameter: NAME
parameters:
  - {name: NAME, value: cache, required: true}
  - {name: OWNER, displayName: Owner, description: Whom to ask., required: true}
  - {name: PASSWORD, generate: expression, from: "[a-z]{8}", required: true}
  - {name: IMAGE, value: "example.com/cache:1", required: true}
objects:
  - apiVersion: v1
    kind: Pod
    metadata: {name: "${NAME}"}
    spec:
      containers: [{name: cache, image: "${IMAGE}"}]
