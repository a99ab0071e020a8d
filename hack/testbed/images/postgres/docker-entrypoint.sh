#!/bin/bash
# Behaves as the official image's entrypoint does, with its POSTGRES_* variables.
set -eo pipefail
# shellcheck source=hack/testbed/images/entrypoint-lib.sh
. /usr/local/lib/entrypoint-lib.sh

[[ $1 != -* ]] || set -- postgres "$@"
[[ $1 == postgres && ! " $* " =~ \ (--help|--version|-V)\  ]] || exec "$@"

setting POSTGRES_USER postgres
setting POSTGRES_DB "$POSTGRES_USER"
setting POSTGRES_PASSWORD
setting POSTGRES_INITDB_ARGS

mkdir -p "$PGDATA"
chmod 700 "$PGDATA" || true
if [[ $EUID == 0 ]]; then
	hand_over postgres "$PGDATA" /var/run/postgresql
	exec gosu postgres "$0" "$@"
fi

docker_process_sql() {
	PGHOST='' PGHOSTADDR='' psql --no-psqlrc --no-password --set ON_ERROR_STOP=1 --username "$POSTGRES_USER" --dbname "$POSTGRES_DB" "$@"
}

# shellcheck disable=SC2120 # It sets its own arguments.
make_data_folder() (
	# initdb wants a name for its user, whoever that is.
	if ! id --user --name >/dev/null 2>&1; then
		export LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=/tmp/passwd NSS_WRAPPER_GROUP=/etc/group
		echo "postgres:x:$EUID:${GROUPS[0]}::$PGDATA:/bin/false" >$NSS_WRAPPER_PASSWD
	fi
	eval "set -- $POSTGRES_INITDB_ARGS"
	initdb --username "$POSTGRES_USER" --pwfile <(printf '%s\n' "$POSTGRES_PASSWORD") "$@"
	# This comes after initdb's rules, which trust loopback unless the arguments say otherwise.
	echo "host all all all ${POSTGRES_HOST_AUTH_METHOD:-scram-sha-256}" >>"$PGDATA/pg_hba.conf"
)

# The temporary server answers on its socket only.
fill_database() {
	local -x PGPASSWORD=${PGPASSWORD:-$POSTGRES_PASSWORD}
	pg_ctl --wait --options "$(printf '%q ' "$@" -c listen_addresses= -p "${PGPORT:-5432}")" start
	docker_process_sql --dbname postgres --set "name=$POSTGRES_DB" <<-'END'
		SELECT format('CREATE DATABASE %I', :'name') WHERE :'name' NOT IN (SELECT datname FROM pg_database) \gexec
	END
	run_init_files
	pg_ctl --wait --mode fast stop
}

if [[ ! -s $PGDATA/PG_VERSION ]]; then
	[[ -n $POSTGRES_PASSWORD || $POSTGRES_HOST_AUTH_METHOD == trust ]] || die "a new database needs POSTGRES_PASSWORD, or POSTGRES_HOST_AUTH_METHOD=trust"
	make_data_folder
	fill_database "${@:2}"
fi
exec "$@"
