# The tsbup image, as a whole reference. The operator runs it, and so does the
# broker unless broker.image names another.
image: tsbup:dev
imagePullPolicy: IfNotPresent
# Secrets in the release's namespace, as a list of {name: NAME}.
imagePullSecrets: []

certificates:
  # With false, the Secret template-service-broker-tls (tls.crt, tls.key and
  # ca.crt) must come from elsewhere.
  create: true

# These four are the operator's. The broker tolerates every taint.
tolerations: []
nodeSelector: {}
resources:
  requests: {cpu: 5m, memory: 24Mi}
logLevel: 0

# The spec of the TemplateBroker: components, templateNamespaces, image,
# nodeSelector and logLevel. A field that is left out has its default, and an
# edit of it on the live object outlasts upgrades.
broker: {}
