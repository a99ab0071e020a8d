# shellcheck shell=bash
# Makes a connection to a pod that is not there fail at once, for the ranges in the CNI configuration $1.
# It would leave by the default route and hang. Each pod's own route is more specific.

grep -os '"subnet": *"[^"]*"' "$1" | cut -d '"' -f 4 | while read -r range; do
	ip route replace unreachable "$range" metric 4096
done
