services:
  store:
    image: redis:7.4.6
    command: --appendonly yes --maxclients {{.Clients}}
    ports: ["127.0.0.1:{{.StorePort}}:6379"]
    volumes: [data:/data]
volumes:
  data:
