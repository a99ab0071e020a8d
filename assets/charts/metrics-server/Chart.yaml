apiVersion: v2
name: metrics-server
description: The resource metrics API, for kubectl top and autoscalers
type: application
version: 0.1.0
home: https://github.com/tsbup/tsbup
