#!/usr/bin/env bash
# Checks the running project. It needs WEB_PORT and DB_URI, which "tsbup run" and "tsbup exec" set.
set -euo pipefail

# shows PATH TEXT waits for a page to have the text.
shows() {
	for _ in {1..100}; do
		[[ $(curl --silent --noproxy '*' "http://127.0.0.1:$WEB_PORT/$1") == *"$2"* ]] && echo "ok: /$1 has $2" && return
		sleep 0.2
	done
	echo "/$1 lacks $2" >&2
	return 1
}

shows index.html "Today's menu"     # The image was built.
shows board/hours.txt 'Open from 8' # The volume started with the image's content.
shows board/menu.txt "espresso \$3" # The init script and the migration ran, and the volume is shared.
shows board/menu.txt edition        # Redis answers to its alias.
psql "$DB_URI" --quiet --command "INSERT INTO dishes VALUES ('soup', 5) ON CONFLICT DO NOTHING"
shows board/menu.txt "soup \$5"
