# A café's menu board. This runs as it is under "docker compose up" and under "tsbup start --compose compose.yaml".
services:
  db:
    image: postgres:17.6
    environment:
      POSTGRES_USER: cafe
      POSTGRES_PASSWORD_FILE: /run/secrets/db_password
    secrets: [db_password]
    ports: ["${CAFE_DB_PORT:-5432}:5432"]
    volumes:
      - db-data:/var/lib/postgresql/data
      - ./db/init:/docker-entrypoint-initdb.d:ro
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username "$$POSTGRES_USER"
      interval: 1s
      start_period: 2m

  cache:
    image: redis:7.4.6
    networks:
      default:
        aliases: [counters]

  migrate:
    image: postgres:17.6
    user: postgres
    command: [sh, -c, 'PGPASSWORD=$$(cat /run/secrets/db_password) psql -v ON_ERROR_STOP=1 -f /migrations/prices.sql']
    environment: &database {PGHOST: db, PGUSER: cafe}
    secrets: [db_password]
    volumes: [./db/migrations:/migrations:ro]
    depends_on:
      db: {condition: service_healthy}

  # Writes the menu into the volume that web serves.
  kitchen:
    build: kitchen
    restart: unless-stopped
    init: true
    environment: *database
    secrets: [db_password]
    volumes: [board:/board]
    healthcheck:
      test: [CMD, test, -s, /board/menu.txt]
      interval: 1s
      start_period: 1m
    depends_on:
      cache: {condition: service_started}
      migrate: {condition: service_completed_successfully}
      web: {condition: service_started}

  web:
    build: web
    ports: ["${CAFE_PORT:-8080}:80"]
    volumes: [board:/usr/share/nginx/html/board]

volumes:
  db-data:
  board:

secrets:
  db_password:
    file: db/password.txt
