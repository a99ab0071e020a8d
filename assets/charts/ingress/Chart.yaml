apiVersion: v2
name: ingress
description: Traefik as the default IngressClass, with certificates for hosts in .localhost and addresses for load balancers
type: application
version: 0.1.0
home: https://github.com/tsbup/tsbup
