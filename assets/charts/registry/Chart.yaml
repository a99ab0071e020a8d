apiVersion: v2
name: registry
description: An image registry whose images are kept on a claim
type: application
version: 0.1.0
home: https://github.com/tsbup/tsbup
