# The keys of a service that are not translated, and what that means for it. A key that is
# neither here nor among the translated ones gets a warning that it is left out.
devices: {refused: true, message: a pod cannot have this machine's devices}
gpus: {refused: true, message: a pod cannot have this machine's GPUs}
deploy.resources.reservations.devices: {refused: true, message: a pod cannot have this machine's devices}
use_api_socket: {refused: true, message: a pod cannot reach the container engine's socket}
provider: {refused: true, message: providers are plugins of Docker Compose}
models: {refused: true, message: models need Docker's Model Runner}
credential_spec: {refused: true, message: the nodes run no Windows containers}
pre_start:
  refused: true
  message: hooks that run in containers of their own are not translated
  hint: make each a service, and depend on it with service_completed_successfully

stop_signal: {message: "left out: a pod is stopped with its image's signal", hint: set STOPSIGNAL in the image}
ulimits: {message: "left out: a pod has the node's limits"}
mem_reservation: &reservation {message: "left out: Compose runs a service whatever it reserves, and a pod would wait for a node with that much free"}
deploy.resources.reservations.cpus: *reservation
deploy.resources.reservations.memory: *reservation
logging: {message: "left out: the node keeps the log", hint: read it with tsbup logs}
labels: {message: "left out: tools that read the engine's labels do not see pods"}
develop: {message: "left out: nothing is watched", hint: run tsbup start after an edit}
platform: {message: "left out: the image runs on the node's platform"}
external_links: {message: "left out: a pod cannot reach the engine's containers by name"}
pid: {message: "left out: the service sees only its own processes"}
ipc: {message: "left out: the service has its own shared memory"}
networks.*.ipv4_address: {message: "left out: a pod has no fixed address", hint: use the service's name}
networks.*.ipv6_address: {message: "left out: a pod has no fixed address", hint: use the service's name}
