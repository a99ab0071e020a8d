replicas: 1
selector: first
data: kept
