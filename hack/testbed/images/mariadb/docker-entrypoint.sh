#!/bin/bash
# Behaves as the official image's entrypoint does, with its MARIADB_* and MYSQL_* variables for users and the database.
set -eo pipefail
# shellcheck source=hack/testbed/images/entrypoint-lib.sh
. /usr/local/lib/entrypoint-lib.sh

[[ $1 != -* ]] || set -- mariadbd "$@"
[[ $1 =~ ^(mariadbd|mysqld)$ && ! " $* " =~ \ (--help|--version|-V)\  ]] || exec "$@"

for name in ROOT_PASSWORD ROOT_HOST RANDOM_ROOT_PASSWORD USER PASSWORD DATABASE; do
	older=MYSQL_$name newer=MARIADB_$name
	setting $older
	setting $newer "${!older}"
	export "$older=${!newer}"
done

data=$("$@" --verbose --help | sed -n 's/^datadir  *\//\//p')
mkdir -p "$data"
if [[ $EUID == 0 ]]; then
	hand_over mysql "$data" /run/mysqld
	exec gosu mysql "$0" "$@"
fi

as_root() { mariadb --protocol socket --host localhost --user root "$@"; }
# shellcheck disable=SC2120 # The user's scripts pass arguments.
docker_process_sql() { MYSQL_PWD=$MARIADB_ROOT_PASSWORD as_root ${MARIADB_DATABASE:+--database "$MARIADB_DATABASE"} "$@"; }

literal() {
	local text=${1//\\/\\\\}
	echo "'${text//\'/\\\'}'"
}

accounts() {
	local root user
	root=$(literal "$MARIADB_ROOT_PASSWORD") user="$(literal "$MARIADB_USER")@'%'"
	echo "SET sql_mode = '';"
	echo "DROP USER IF EXISTS root@'127.0.0.1', root@'::1';"
	echo "ALTER USER root@localhost IDENTIFIED BY $root;"
	echo "GRANT ALL ON *.* TO root@$(literal "${MARIADB_ROOT_HOST:-%}") IDENTIFIED BY $root WITH GRANT OPTION;"
	[[ -z $MARIADB_DATABASE ]] || echo "CREATE DATABASE IF NOT EXISTS \`$MARIADB_DATABASE\`;"
	[[ -n $MARIADB_USER && -n $MARIADB_PASSWORD ]] || return 0
	echo "CREATE USER $user IDENTIFIED BY $(literal "$MARIADB_PASSWORD");"
	[[ -z $MARIADB_DATABASE ]] || echo "GRANT ALL ON \`${MARIADB_DATABASE//_/\\_}\`.* TO $user;"
}

# The temporary server answers on its socket only.
fill_database() {
	"$@" --skip-networking &
	local server=$!
	until MYSQL_PWD='' as_root --execute 'DO 1' 2>/dev/null; do
		kill -0 $server || die "the temporary server ended"
		sleep 0.2
	done
	accounts | MYSQL_PWD='' as_root --binary-mode
	run_init_files
	kill $server
	wait $server
}

if [[ ! -d $data/mysql ]]; then
	if [[ -n $MARIADB_RANDOM_ROOT_PASSWORD ]]; then
		MARIADB_ROOT_PASSWORD=$(head -c 24 /dev/urandom | base64)
		export MYSQL_ROOT_PASSWORD=$MARIADB_ROOT_PASSWORD
	fi
	[[ -n $MARIADB_ROOT_PASSWORD$MARIADB_ALLOW_EMPTY_ROOT_PASSWORD$MYSQL_ALLOW_EMPTY_PASSWORD ]] ||
		die "a new database needs MARIADB_ROOT_PASSWORD, MARIADB_RANDOM_ROOT_PASSWORD or MARIADB_ALLOW_EMPTY_ROOT_PASSWORD"
	mariadb-install-db --datadir="$data" --auth-root-authentication-method=normal --skip-test-db --cross-bootstrap
	fill_database "$@"
fi
exec "$@"
