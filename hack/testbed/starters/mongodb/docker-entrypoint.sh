#!/bin/bash
# Behaves as the official image's entrypoint does for a user other than root. Python stands in for mongosh.
set -eo pipefail
# shellcheck source=hack/testbed/images/entrypoint-lib.sh
. /usr/local/lib/entrypoint-lib.sh

[[ $1 != -* ]] || set -- mongod "$@"
[[ $1 == mongod ]] || exec "$@"
setting MONGO_INITDB_ROOT_USERNAME
setting MONGO_INITDB_ROOT_PASSWORD
[[ -n $MONGO_INITDB_ROOT_USERNAME ]] || exec "$@" --bind_ip_all

# The temporary server has the usual port, and asks for no password.
if [[ ! -e /data/db/WiredTiger ]]; then
	"$@" --bind_ip 127.0.0.1 --logpath /data/db/docker-initdb.log --pidfilepath /tmp/mongod.pid --fork
	/opt/programs/bin/python - <<-'END'
		from os import environ
		import pymongo
		pymongo.MongoClient("127.0.0.1").admin.command(
		    "createUser", environ["MONGO_INITDB_ROOT_USERNAME"], pwd=environ["MONGO_INITDB_ROOT_PASSWORD"], roles=["root"])
	END
	"$@" --shutdown
fi
exec "$@" --auth --bind_ip_all
