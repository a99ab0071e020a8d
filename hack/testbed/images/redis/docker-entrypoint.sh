#!/bin/bash
# Behaves as the official image's entrypoint does.
set -e
# shellcheck source=hack/testbed/images/entrypoint-lib.sh
. /usr/local/lib/entrypoint-lib.sh

[[ $1 != -* && $1 != *.conf ]] || set -- redis-server "$@"
if [[ $1 == redis-server && $EUID == 0 ]]; then
	hand_over redis .
	exec gosu redis "$0" "$@"
fi
[[ $(umask) != 0022 ]] || umask 0077
exec "$@"
