#!/bin/bash
# Behaves as the official image's entrypoint does for a user other than root.
set -eo pipefail
# shellcheck source=hack/testbed/images/entrypoint-lib.sh
. /usr/local/lib/entrypoint-lib.sh

[[ $1 != -* && $1 != *.conf ]] || set -- valkey-server "$@"
[[ $1 != valkey-server || -w . ]] || die "the working directory is not writable"
[[ $(umask) != 0022 ]] || umask 0077
exec "$@"
