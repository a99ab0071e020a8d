services:
  1st_Server.v2:
    image: registry.example.com:5000/team/app:1
    annotations: {example.com/owner: me, "not a key": x}
    cap_add: [CAP_NET_ADMIN]
    cap_drop: [all]
    configs: [motd]
    container_name: shop_server
    cpus: 0.25
    dns: [192.0.2.1, 192.0.2.2, 192.0.2.3]
    dns_opt: ["ndots:1", use-vc]
    dns_search: Example.com
    environment: {discovery.type: single-node, "Section:Key[0]": x, lower: "", LOWER: "1"}
    expose: ["9000-9002", 53/udp, 80]
    extra_hosts: ["under_score:192.0.2.9", "host.docker.internal:host-gateway"]
    group_add: ["100"]
    healthcheck: {test: "true", interval: 500ms, timeout: 100ms, start_period: 1m, retries: 0}
    hostname: Server.example.com
    init: true
    mem_limit: 64m
    mem_reservation: 32m
    ports: ["80", "8080:80", "127.0.0.1:53:53/udp", "7000-7010:7000"]
    post_start: [{command: touch /tmp/up}]
    pre_stop: [{command: [stop]}]
    read_only: true
    restart: unless-stopped
    security_opt: ["no-new-privileges:true", seccomp=unconfined]
    shm_size: 256m
    stdin_open: true
    stop_grace_period: 1m30s
    sysctls: [net.ipv4.tcp_syncookies=0]
    tmpfs: ["/run:size=16m,noexec", /tmp]
    tty: true
    user: "1000"
    volumes:
      - Data_1:/data
      - {type: volume, source: Data_1, target: /part, volume: {subpath: part}}
      - {type: tmpfs, target: /cache, tmpfs: {size: 1m}}
      - /anonymous
      - .:/project
      - /proc:/host/proc:ro
      - "./a file:/a file"
    working_dir: /project
  a-service-whose-name-is-longer-than-any-that-kubernetes-would-take-for-a-workload:
    image: app
    restart: always
    scale: 2
    volumes_from: ["1st_Server.v2:ro"]
  script:
    build: .
    command: work
    cap_add: [SYS_ADMIN]
    security_opt: [no-new-privileges]
    deploy: {restart_policy: {condition: on-failure, max_attempts: 2}}
  off: {image: app, command: work, deploy: {replicas: 0}}
volumes:
  Data_1:
configs:
  motd: {content: hello}
