#!/bin/bash
# Honours MARIADB_ROOT_PASSWORD, MARIADB_RANDOM_ROOT_PASSWORD, MARIADB_USER,
# MARIADB_PASSWORD and MARIADB_DATABASE, as the official image does.
set -euo pipefail

[[ $1 != -* ]] || set -- mariadbd "$@"
[[ $1 == mariadbd ]] || exec "$@"
data=$("$@" --verbose --help 2>/dev/null | sed -n 's/^datadir  *//p')
mkdir -p "$data"
if [[ $EUID == 0 ]]; then
	chown -R mysql: "$data"
	exec setpriv --reuid mysql --regid mysql --clear-groups "$0" "$@"
fi

literal() {
	local text=${1//\\/\\\\}
	echo "'${text//\'/\\\'}'"
}

if [[ ! -d $data/mysql ]]; then
	[[ -z ${MARIADB_RANDOM_ROOT_PASSWORD-} ]] || MARIADB_ROOT_PASSWORD=$(head -c 24 /dev/urandom | base64)
	root=$(literal "${MARIADB_ROOT_PASSWORD:?must be set}")
	mariadb-install-db --datadir="$data" --auth-root-authentication-method=normal --skip-test-db --cross-bootstrap
	{
		echo "FLUSH PRIVILEGES;"
		echo "DROP USER IF EXISTS root@'127.0.0.1', root@'::1';"
		echo "ALTER USER root@localhost IDENTIFIED BY $root;"
		echo "GRANT ALL ON *.* TO root@'%' IDENTIFIED BY $root WITH GRANT OPTION;"
		[[ -z ${MARIADB_DATABASE-} ]] || echo "CREATE DATABASE \`$MARIADB_DATABASE\`;"
		[[ -z ${MARIADB_USER-} ]] || echo "GRANT ALL ON \`$MARIADB_DATABASE\`.* TO $(literal "$MARIADB_USER")@'%' IDENTIFIED BY $(literal "$MARIADB_PASSWORD");"
	} | "$@" --bootstrap
fi
exec "$@"
