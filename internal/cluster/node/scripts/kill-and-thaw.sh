# shellcheck shell=bash
# Prepares a node for its removal. runc freezes a container for a moment as it starts it.
# If runc is killed in that moment, the container stays frozen, and on cgroup v1 a frozen
# process cannot die: no engine can then remove the node.

cd /sys/fs/cgroup/freezer 2>/dev/null || exit 0

# All but systemd, which takes a second to start the runtime again. So nothing freezes after the thaw.
kill -KILL -1

shopt -s globstar nullglob
for state in kubelet*/**/freezer.state; do
	echo THAWED >"$state" || true # Its container is gone.
done
