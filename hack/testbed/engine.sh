# shellcheck shell=bash disable=SC2034,SC2154 # The files of the testbed share variables.
# A Docker engine in a network namespace with no route out, so that no packet
# from a container leaves the machine and the machine's firewall is untouched.

engine=$cache/engine

# own_engine_works tells whether the user has an engine that reaches a registry.
own_engine_works() {
	! engine_pid >/dev/null && docker info >/dev/null 2>&1 || return 1
	[[ -e $cache/registry.done ]] || { docker manifest inspect "kindest/node:v$kubernetes_version" >/dev/null 2>&1 && touch "$cache/registry.done"; }
}

# engine_pid prints the id of our running engine. An id left by a dead one may since have been reused.
engine_pid() {
	local pid
	pid=$(cat "$engine/dockerd.pid" 2>/dev/null) && grep -qsF -- "$engine/data" "/proc/$pid/cmdline" && echo "$pid"
}

engine_netns() { echo "/proc/$(engine_pid)/ns/net"; }

# The packages are unpacked and not installed, since installing would start a system-wide engine.
unpack_docker() {
	say "unpacking Debian's Docker engine"
	apt_update
	mkdir -p "$1"
	(cd "$1" && apt-get -qq -o APT::Sandbox::User=root download docker.io containerd runc tini && for deb in *.deb; do dpkg -x "$deb" . && rm "$deb"; done)
}

engine_start() {
	if [[ $EUID != 0 ]] || ! grep -qs '^VERSION_CODENAME=bookworm' /etc/os-release; then
		die "Docker does not answer or reaches no registry. Start it; or, on Debian 12, run this as root to get an engine and images built from packages."
	fi
	sealed=1
	PATH=$PATH:/usr/sbin:/sbin
	debian_tool ip iproute2
	debian_tool iptables iptables
	made "$cache/docker" unpack_docker
	go_tools runtime ./cmd/runc-within-limits
	PATH=$cache/docker/usr/bin:$cache/docker/usr/sbin:$PATH
	export DOCKER_HOST=unix://$engine/docker.sock DOCKER_BUILDKIT=0
	unset DOCKER_CONTEXT DOCKER_TLS_VERIFY
	! engine_pid >/dev/null || return 0

	say "starting a sealed engine; stop it with hack/dev --down"
	rm -rf "$engine/run" "$engine/dockerd.pid"
	mkdir -p "$engine"
	echo "{\"deprecated-key-path\": \"$engine/key.json\"}" >"$engine/daemon.json"
	# The cgroup parent is relative, to keep nodes under the caller's limits.
	setsid --fork unshare --net --mount --propagation slave sh -c 'ip link set lo up && exec "$@"' sh \
		dockerd --config-file "$engine/daemon.json" --host "$DOCKER_HOST" --pidfile "$engine/dockerd.pid" \
		--data-root "$engine/data" --exec-root "$engine/run" --storage-driver overlay2 \
		--cgroup-parent tsbup-dev --dns 127.0.0.1 \
		--add-runtime "within-limits=$go_bin/runc-within-limits" --default-runtime within-limits \
		>"$engine/dockerd.log" 2>&1 9>&-
	local deadline=$((SECONDS + 60))
	until docker info >/dev/null 2>&1; do
		((SECONDS < deadline)) || die "the engine did not start; see $engine/dockerd.log"
		sleep 0.1
	done
}

engine_stop() {
	local pid
	pid=$(engine_pid) || return 0
	say "stopping the engine"
	kill "$pid"
	while engine_pid >/dev/null; do sleep 0.1; done
}
