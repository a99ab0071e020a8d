apiVersion: v2
name: service-catalog
description: The Service Catalog, an aggregated API server and a controller that calls Open Service Brokers
type: application
version: 0.1.0
home: https://github.com/tsbup/tsbup
