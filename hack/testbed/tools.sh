# shellcheck shell=bash disable=SC2154 # cache.sh sets $cache and $testbed.
# The programs that development needs, from conda-forge, Debian and Go modules.

kubernetes_version=1.34.3
helm=kubernetes-helm=3.19.0
goreleaser=goreleaser=2.11.2

# conda_tools NAME=VERSION... puts programs from conda-forge on PATH, and their folder in $conda_bin.
conda_tools() {
	local dir
	dir=$cache/conda-$(echo "$*" | cksum | cut -d' ' -f1)
	install_conda() {
		command -v micromamba >/dev/null || die "install micromamba, which fetches: ${*:1:$#-1}"
		say "installing ${*:1:$#-1}"
		micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "${!#}" "${@:1:$#-1}"
	}
	made "$dir" install_conda "$@"
	conda_bin=$dir/bin
	PATH=$conda_bin:$PATH
}

kubernetes_tools() {
	conda_tools kubernetes-{client,node,server}=$kubernetes_version "$helm"
}

check_tools() {
	kubernetes_tools
	conda_tools golangci-lint=2.12.2 shellcheck=0.11.0 actionlint=1.7.12 "$goreleaser"
}

# go_tools NAME PACKAGE... builds programs of the testbed's module, and leaves their folder in $go_bin.
go_tools() {
	local package sources=(go.mod)
	for package; do [[ $package != ./* ]] || sources+=("$package"); done
	go_bin=$cache/go-$1-$(digest "${sources[@]}")
	build_go() {
		say "building ${*:1:$#-1}"
		CGO_ENABLED=0 go -C "$testbed" build -ldflags='-s -w' -o "${!#}/" "${@:1:$#-1}"
	}
	made "$go_bin" build_go "${@:2}"
}

# debian_tool COMMAND PACKAGE installs PACKAGE unless COMMAND is there.
debian_tool() {
	! command -v "$1" >/dev/null || return 0
	say "installing $2"
	apt_update
	DEBIAN_FRONTEND=noninteractive apt-get install --yes -qq --no-install-recommends "$2" >/dev/null
}

# browser_tool supplies Chromium for the console's tests, as root on Debian. Elsewhere they need the user's own browser.
browser_tool() {
	if ! command -v google-chrome >/dev/null && ((EUID == 0)) && grep -qsx ID=debian /etc/os-release; then
		debian_tool chromium chromium
	fi
}

apt_update() {
	[[ -n ${apt_updated-} ]] || apt-get update -qq || say "going on with the package lists that could be had"
	apt_updated=1
}

# cluster_tools supplies kubectl, helm, kind, psql and Compose. Beside the user's own engine the system is
# left alone, and a kubectl or psql on PATH is kept. A Helm is not: version 4 lacks flags that the tests use.
cluster_tools() {
	if [[ -n ${sealed-} ]]; then
		conda_tools docker-compose=5.5.1
		kubernetes_tools
		debian_tool psql postgresql-client
		debian_tool chromium chromium
	elif command -v micromamba >/dev/null; then
		conda_tools "$helm"
		command -v kubectl >/dev/null || conda_tools kubernetes-client=$kubernetes_version
		command -v psql >/dev/null || conda_tools postgresql
	fi
	go_tools kind sigs.k8s.io/kind
	PATH=$go_bin:$PATH
}
