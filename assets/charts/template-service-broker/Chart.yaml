apiVersion: v2
name: template-service-broker
description: An Open Service Broker that offers OpenShift Templates as service classes, and its operator
type: application
version: 0.1.0
kubeVersion: ">=1.29.0-0"
home: https://github.com/tsbup/tsbup
