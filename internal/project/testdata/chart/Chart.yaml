apiVersion: v2
name: shop
version: 1.0.0
dependencies:
  - {name: extra, version: 1.0.0, condition: extra.enabled}
