#!/bin/bash
# Behaves as the official image's entrypoint does for a user other than root. Like that, it escapes nothing in its SQL.
set -eo pipefail
# shellcheck source=hack/testbed/images/entrypoint-lib.sh
. /usr/local/lib/entrypoint-lib.sh

[[ $1 != -* ]] || set -- mysqld "$@"
[[ $1 == mysqld ]] || exec "$@"
"$@" --validate-config

if [[ ! -d /var/lib/mysql/mysql ]]; then
	[[ -n $MYSQL_ROOT_PASSWORD ]] || die "a new database needs MYSQL_ROOT_PASSWORD"
	[[ $MYSQL_USER != root ]] || die "MYSQL_USER cannot be root"
	"$@" --initialize-insecure
	"$@" --daemonize --skip-networking
	mysql --user root <<-END
		ALTER USER root@localhost IDENTIFIED BY '$MYSQL_ROOT_PASSWORD';
		CREATE USER root@'%' IDENTIFIED BY '$MYSQL_ROOT_PASSWORD';
		GRANT ALL ON *.* TO root@'%' WITH GRANT OPTION;
		CREATE DATABASE \`$MYSQL_DATABASE\`;
		CREATE USER '$MYSQL_USER'@'%' IDENTIFIED BY '$MYSQL_PASSWORD';
		GRANT ALL ON \`$MYSQL_DATABASE\`.* TO '$MYSQL_USER'@'%';
	END
	mysqladmin --defaults-extra-file=<(printf '[client]\nuser=root\npassword="%s"\n' "$MYSQL_ROOT_PASSWORD") shutdown
fi
exec "$@"
