#!/usr/bin/env bash
# Publishes the menu every second, and counts its editions in Redis.
set -euo pipefail
PGPASSWORD=$(</run/secrets/db_password)
export PGPASSWORD

next_edition() {
	exec 3<>/dev/tcp/counters/6379
	printf 'INCR editions\r\n' >&3
	head -n 1 <&3 | tr -dc 0-9
}

while sleep 1; do
	if edition=$(next_edition) && dishes=$(psql -Atc "SELECT name || ' \$' || price FROM dishes ORDER BY name"); then
		printf '%s\n\nedition %s\n' "$dishes" "$edition" >/board/menu.new
		mv /board/menu.new /board/menu.txt
	fi
done
