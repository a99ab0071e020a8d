#!/bin/bash
# Honours POSTGRES_USER, POSTGRES_PASSWORD, POSTGRES_DB, POSTGRES_INITDB_ARGS and PGDATA, as the official image does.
set -euo pipefail

[[ $1 != -* ]] || set -- postgres "$@"
[[ $1 == postgres ]] || exec "$@"
mkdir -p "$PGDATA"
if [[ $EUID == 0 ]]; then
	chown -R postgres: "$PGDATA"
	exec setpriv --reuid postgres --regid postgres --clear-groups "$0" "$@"
fi

if [[ ! -s $PGDATA/PG_VERSION ]]; then
	user=${POSTGRES_USER:-postgres}
	database=${POSTGRES_DB:-$user}
	read -ra initdb_args <<<"${POSTGRES_INITDB_ARGS-}"
	initdb --username "$user" --pwfile <(printf '%s\n' "${POSTGRES_PASSWORD:?must be set}") --encoding UTF8 "${initdb_args[@]}"
	echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
	echo "listen_addresses = '*'" >>"$PGDATA/postgresql.conf"
	pg_ctl --wait --options "-c listen_addresses=''" start
	[[ $database == postgres ]] || PGHOST='' createdb --username "$user" --maintenance-db postgres -- "$database"
	pg_ctl --wait --mode fast stop
fi
exec "$@"
