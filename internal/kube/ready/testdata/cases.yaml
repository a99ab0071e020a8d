a deployment that has rolled out:
  object:
    apiVersion: apps/v1
    kind: Deployment
    status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1}
  state: ready

a deployment with no replicas:
  object:
    apiVersion: apps/v1
    kind: Deployment
    spec: {replicas: 0}
  state: ready

a paused deployment:
  object:
    apiVersion: apps/v1
    kind: Deployment
    spec: {paused: true}
  state: ready

a deployment whose status is of an earlier spec:
  object:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {generation: 2}
    status: {observedGeneration: 1, conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}
  state: starting
  detail: "its rollout has not begun"

a deployment of which only the old pod is ready:
  object:
    apiVersion: apps/v1
    kind: Deployment
    status: {replicas: 2, updatedReplicas: 1, availableReplicas: 1}
  state: starting
  detail: "1 old pods are still serving"

a deployment that may not make its pod:
  object:
    apiVersion: apps/v1
    kind: Deployment
    status: {conditions: [{type: ReplicaFailure, status: "True", message: exceeded quota}]}
  state: stuck
  detail: "0 of 1 pods are ready; exceeded quota"

a deployment past its deadline:
  object:
    apiVersion: apps/v1
    kind: Deployment
    status: {conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}
  state: failed
  detail: "0 of 1 pods are ready; its progress deadline has passed"

a deployment whose pod has no image:
  object:
    apiVersion: apps/v1
    kind: Deployment
    spec: {selector: {matchLabels: {app: db}}}
  beside:
    - apiVersion: v1
      kind: Pod
      metadata: {name: db-1, labels: {app: db}, creationTimestamp: "2026-01-01T12:00:00Z"}
      status: {containerStatuses: [{name: db, state: {waiting: {reason: ErrImagePull, message: not found}}}]}
  state: stuck
  detail: "0 of 1 pods are ready; pod db-1: container db: ErrImagePull: not found"

a deployment whose earlier pod has no image:
  object:
    apiVersion: apps/v1
    kind: Deployment
    spec: {selector: {matchLabels: {app: db}}}
  beside:
    - apiVersion: v1
      kind: Pod
      metadata: {name: db-1, labels: {app: db}, creationTimestamp: "2026-01-01T11:59:00Z"}
      status: {containerStatuses: [{name: db, state: {waiting: {reason: ErrImagePull, message: not found}}}]}
  state: starting
  detail: "0 of 1 pods are ready"

a stateful set with an old pod:
  object:
    apiVersion: apps/v1
    kind: StatefulSet
    status: {readyReplicas: 1}
  state: starting
  detail: "0 of 1 pods are up to date"

a stateful set that never replaces its pods:
  object:
    apiVersion: apps/v1
    kind: StatefulSet
    spec: {updateStrategy: {type: OnDelete}}
    status: {readyReplicas: 1}
  state: ready

a daemon set on one of two nodes:
  object:
    apiVersion: apps/v1
    kind: DaemonSet
    status: {desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberReady: 1}
  state: starting
  detail: "1 of 2 pods are ready"

a replication controller with its pod:
  object:
    apiVersion: v1
    kind: ReplicationController
    status: {readyReplicas: 1}
  state: ready

a job that is trying again:
  object:
    apiVersion: batch/v1
    kind: Job
    status: {failed: 1}
  state: starting
  detail: "it has not completed"

a job that has completed:
  object:
    apiVersion: batch/v1
    kind: Job
    status: {conditions: [{type: Complete, status: "True"}]}
  state: ready

a job that has given up:
  object:
    apiVersion: batch/v1
    kind: Job
    status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded, message: too often}]}
  state: failed
  detail: "BackoffLimitExceeded: too often"

a pod that is too large:
  object:
    apiVersion: v1
    kind: Pod
    status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: Insufficient memory}]}
  state: stuck
  detail: "Unschedulable: Insufficient memory"

a pod that waits for its claim:
  object:
    apiVersion: v1
    kind: Pod
    status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: pod has unbound immediate PersistentVolumeClaims}]}
  state: starting
  detail: "its claim has no volume yet"

a pod that waits for a node to start:
  object:
    apiVersion: v1
    kind: Pod
    status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: untolerated taint}]}
  state: starting
  detail: "no node takes it yet: untolerated taint"

a pod whose init container crashes:
  object:
    apiVersion: v1
    kind: Pod
    status:
      initContainerStatuses:
        - name: migrate
          state: {waiting: {reason: CrashLoopBackOff}}
          lastState: {terminated: {exitCode: 3, reason: Error, message: the end of a log}}
      containerStatuses: [{name: db, state: {waiting: {reason: PodInitializing}}}]
  state: stuck
  detail: "container migrate: CrashLoopBackOff: it exited with status 3 (Error)"

a pod whose probe fails:
  object:
    apiVersion: v1
    kind: Pod
    status: {containerStatuses: [{name: db, state: {running: {}}}]}
  state: starting
  detail: "container db is running but not ready"

a pod whose Secret is missing:
  object:
    apiVersion: v1
    kind: Pod
    status: {containerStatuses: [{name: db, state: {waiting: {reason: CreateContainerConfigError, message: secret "db" not found}}}]}
  state: stuck
  detail: 'container db: CreateContainerConfigError: secret "db" not found'

a pod whose Secret the kubelet was slow to read:
  object:
    apiVersion: v1
    kind: Pod
    status: {containerStatuses: [{name: db, state: {waiting: {reason: CreateContainerConfigError, message: "failed to sync secret cache: timed out waiting for the condition"}}}]}
  state: starting
  detail: "container db waits for the kubelet: failed to sync secret cache: timed out waiting for the condition"

a pod on a kubelet that has just restarted:
  object:
    apiVersion: v1
    kind: Pod
    status: {containerStatuses: [{name: db, state: {waiting: {reason: CreateContainerConfigError, message: "services have not yet been read at least once, cannot construct envvars"}}}]}
  state: starting
  detail: "container db waits for the kubelet: services have not yet been read at least once, cannot construct envvars"

a pod with a malformed image:
  object:
    apiVersion: v1
    kind: Pod
    status: {containerStatuses: [{name: db, state: {waiting: {reason: InvalidImageName, message: bad}}}]}
  state: doomed
  detail: "container db: InvalidImageName: bad"

a pod that has failed:
  object:
    apiVersion: v1
    kind: Pod
    status: {phase: Failed, containerStatuses: [{name: db, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}
  state: failed
  detail: "container db exited with status 137 (OOMKilled)"

a bound claim:
  object:
    apiVersion: v1
    kind: PersistentVolumeClaim
    status: {phase: Bound}
  state: ready

a claim that binds once it is used:
  object:
    apiVersion: v1
    kind: PersistentVolumeClaim
    spec: {storageClassName: fast}
  beside:
    - apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata: {name: fast}
      volumeBindingMode: WaitForFirstConsumer
  state: ready

a claim that binds at once:
  object:
    apiVersion: v1
    kind: PersistentVolumeClaim
    spec: {storageClassName: fast}
  beside:
    - apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata: {name: fast}
      volumeBindingMode: Immediate
  state: binding
  detail: "storage class fast has not given it a volume yet"

a claim of an unknown class:
  object:
    apiVersion: v1
    kind: PersistentVolumeClaim
    spec: {storageClassName: fast}
  state: stuck
  detail: "there is no storage class fast"
