#!/bin/bash
# Behaves as the official image's entrypoint does for a user other than root.
set -eo pipefail
# shellcheck source=hack/testbed/images/entrypoint-lib.sh
. /usr/local/lib/entrypoint-lib.sh

for name in RABBITMQ_DEFAULT_{USER,PASS}_FILE RABBITMQ_VM_MEMORY_HIGH_WATERMARK; do
	[[ -z ${!name} ]] || die "$name is no longer read"
done
[[ $(hostname) == "$(hostname -s)" ]] || export RABBITMQ_USE_LONGNAME=${RABBITMQ_USE_LONGNAME:-true}
RUNNING_UNDER_SYSTEMD=true exec "$@"
