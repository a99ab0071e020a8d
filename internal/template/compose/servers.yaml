# The images whose bindings have a login and a URI. An image is a row's if the last part of
# its repository is in "images", or if it sets one of "markers", as those built from it do.
#
# A value is the first of its list that gives one: $VARIABLE (or the secret that VARIABLE_FILE
# names), what follows a --flag or a setting= of the command, or plain text. The first login that
# has a username counts, or else the last. "annotations" go on the template.
- type: postgresql
  annotations: {tsbup.dev/data-driver: postgresql}
  images: [postgres, postgresql, postgis, pgvector, pgvecto-rs, pgrouting, timescaledb, timescaledb-ha, citus, paradedb, pgautoupgrade]
  markers: [PG_MAJOR]
  programs: [postgres]
  port: [-p, --port, port=, $PGPORT, $POSTGRESQL_PORT_NUMBER, "5432"]
  data: [/var/lib/postgresql, /bitnami/postgresql, /home/postgres/pgdata, $PGDATA]
  logins:
    - username: [$POSTGRES_USER, $POSTGRESQL_USERNAME, postgres]
      password: [$POSTGRES_PASSWORD, $POSTGRESQL_PASSWORD]
      database: [$POSTGRES_DB, $POSTGRESQL_DATABASE, $POSTGRES_USER, postgres]
  uri: postgresql://LOGIN@ADDRESS/DATABASE?sslmode=disable

- type: mariadb
  annotations: {tsbup.dev/data-driver: mysql}
  images: [mariadb]
  markers: [MARIADB_VERSION]
  programs: [mariadbd, mysqld]
  port: [--port, -P, $MYSQL_TCP_PORT, $MARIADB_PORT_NUMBER, "3306"]
  data: [/var/lib/mysql, /bitnami/mariadb]
  logins:
    - username: [$MARIADB_USER, $MYSQL_USER]
      password: [$MARIADB_PASSWORD, $MYSQL_PASSWORD]
      database: [$MARIADB_DATABASE, $MYSQL_DATABASE]
    - username: [root]
      password: [$MARIADB_ROOT_PASSWORD, $MYSQL_ROOT_PASSWORD]
      database: [$MARIADB_DATABASE, $MYSQL_DATABASE]
  uri: mysql://LOGIN@ADDRESS/DATABASE

- type: mysql
  annotations: {tsbup.dev/data-driver: mysql}
  images: [mysql, mysql-server, percona, percona-server]
  markers: [MYSQL_MAJOR]
  programs: [mysqld]
  port: [--port, -P, $MYSQL_TCP_PORT, $MYSQL_PORT_NUMBER, "3306"]
  data: [/var/lib/mysql, /bitnami/mysql]
  logins:
    - username: [$MYSQL_USER]
      password: [$MYSQL_PASSWORD]
      database: [$MYSQL_DATABASE]
    - username: [root]
      password: [$MYSQL_ROOT_PASSWORD]
      database: [$MYSQL_DATABASE]
  uri: mysql://LOGIN@ADDRESS/DATABASE

- type: redis
  annotations: {tsbup.dev/data-driver: redis}
  images: [redis, redis-stack, redis-stack-server, redismod]
  markers: [REDIS_DOWNLOAD_URL]
  programs: [redis-server, redis-stack-server]
  argumentVariables: [REDIS_ARGS]
  port: [--port, $REDIS_PORT_NUMBER, "6379"]
  data: [/data, /bitnami/redis]
  logins:
    - username: [default]
      password: [--requirepass]
      database: ["0"]
  # Only Bitnami's builds read these. Others may have them for a health check, or in vain.
  vendors:
    bitnami: {password: [$REDIS_PASSWORD]}
  uri: redis://LOGIN@ADDRESS/DATABASE
  anonymousURI: redis://ADDRESS/DATABASE

- type: valkey
  annotations: {tsbup.dev/data-driver: redis}
  images: [valkey, valkey-bundle]
  markers: [VALKEY_VERSION]
  programs: [valkey-server, redis-server]
  argumentVariables: [VALKEY_EXTRA_FLAGS]
  port: [--port, $VALKEY_PORT_NUMBER, "6379"]
  data: [/data, /bitnami/valkey]
  logins:
    - username: [default]
      password: [--requirepass]
      database: ["0"]
  vendors:
    bitnami: {password: [$VALKEY_PASSWORD]}
  uri: redis://LOGIN@ADDRESS/DATABASE
  anonymousURI: redis://ADDRESS/DATABASE

- type: mongodb
  annotations: {tsbup.dev/data-driver: mongodb}
  images: [mongo, mongodb, mongodb-community-server, percona-server-mongodb]
  markers: [MONGO_MAJOR]
  programs: [mongod]
  port: [--port, $MONGODB_PORT_NUMBER, "27017"]
  data: [/data/db, /data/configdb, /bitnami/mongodb]
  logins:
    - username: [$MONGO_INITDB_ROOT_USERNAME, $MONGODB_INITDB_ROOT_USERNAME, $MONGODB_ROOT_USER]
      password: [$MONGO_INITDB_ROOT_PASSWORD, $MONGODB_INITDB_ROOT_PASSWORD, $MONGODB_ROOT_PASSWORD]
      database: [$MONGO_INITDB_DATABASE, $MONGODB_INITDB_DATABASE, test]
  vendors:
    bitnami: {username: [root]}
  uri: mongodb://LOGIN@ADDRESS/DATABASE?authSource=admin&directConnection=true
  anonymousURI: mongodb://ADDRESS/DATABASE?directConnection=true

- type: rabbitmq
  images: [rabbitmq]
  markers: [RABBITMQ_VERSION]
  programs: [rabbitmq-server]
  port: [$RABBITMQ_NODE_PORT, $RABBITMQ_NODE_PORT_NUMBER, "5672"]
  data: [/var/lib/rabbitmq, /bitnami/rabbitmq]
  logins:
    - username: [$RABBITMQ_DEFAULT_USER, guest]
      password: [$RABBITMQ_DEFAULT_PASS, guest]
      database: [$RABBITMQ_DEFAULT_VHOST, /]
  vendors:
    bitnami: {username: [$RABBITMQ_USERNAME, user], password: [$RABBITMQ_PASSWORD, bitnami]}
  uri: amqp://LOGIN@ADDRESS/DATABASE
