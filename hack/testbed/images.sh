# shellcheck shell=bash disable=SC2154 # The other files of the testbed set these variables.
# Stand-ins for the workloads' official images, built from packages.

# debian_root VARIANT PACKAGES [OPTION...] writes a root file system to standard output, as a tar.
debian_root() {
	local mirror
	debian_tool mmdebstrap mmdebstrap >&2
	apt_update >&2
	# shellcheck disable=SC2016 # apt expands it.
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p)
	unshare --mount mmdebstrap --quiet --variant="$1" --include="$2" "${@:3}" --format=tar bookworm - "$mirror" |
		mmtarfilter --path-exclude='/usr/share/'{doc,man,info,locale,i18n,perl}'/*' --path-exclude='/usr/lib/*/lib'{LLVM,z3}'*' --path-exclude='/usr/lib/postgresql/*/lib/'{bitcode/,llvmjit}'*'
}

# image REF DIGEST CMD... builds REF by calling CMD... REF, unless the engine has it from the same sources.
image() {
	local ref=$1 stamp=tsbup-dev/built:${1//[\/:]/-}-$2
	[[ ${have_images:=$(docker image ls --format '<{{.Repository}}:{{.Tag}}>')} == *"<$stamp>"* && $have_images == *"<$ref>"* ]] && return
	say "building $ref"
	"${@:3}" "$ref" >/dev/null
	docker tag "$ref" "$stamp"
	have_images=
}

# base_image DIR unpacks the packages that images/DIR/packages lists, as the image tsbup-dev/packages:DIR.
base_image() {
	local dir=$testbed/images/$1
	unpacked() { debian_root extract "$(xargs <"$dir/packages")" | docker import - "$1"; }
	image "tsbup-dev/packages:$1" "$(digest "images/$1/packages")" unpacked
}

# layered DIR REF builds images/DIR/Dockerfile on its base image.
layered() {
	base_image "$1"
	tar -c -C "$testbed/images/$1" . -C .. entrypoint-lib.sh | docker build --quiet --network none --build-arg "BASE=tsbup-dev/packages:$1" --tag "$2" -
}

workload_images() {
	local dir refs ref
	while read -r dir refs; do
		for ref in $refs; do
			image "$ref" "$(digest "images/$dir" images/entrypoint-lib.sh)" layered "$dir" </dev/null
		done
	done < <(grep -v '^#' "$testbed/images/workloads")
}

# packed DIR FETCH REF builds images/DIR/Dockerfile on the program that FETCH leaves in the folder it is given.
packed() (
	context=$(mktemp -d)
	trap 'rm -r "$context"' EXIT
	[[ ! -e $testbed/images/$1/packages ]] || base_image "$1"
	"$2" "$context"
	cp "$testbed/images/$1/Dockerfile" "$context"
	docker build --quiet --network none --build-arg "BASE=tsbup-dev/packages:$1" --tag "$3" "$context"
)

# component_images builds the stand-ins that are one program each.
component_images() {
	local traefik=3.7.1
	fetch_traefik() {
		conda_tools "traefik=$traefik"
		debian_tool strip binutils
		strip -o "$1/traefik" "$conda_bin/traefik"
	}
	build_metrics_server() {
		CGO_ENABLED=0 go -C "$testbed/images/metrics-server" build -ldflags='-s -w' -o "$1/" sigs.k8s.io/metrics-server/cmd/metrics-server
	}
	image "traefik:v$traefik" "$(digest images/traefik)" packed traefik fetch_traefik
	image registry.k8s.io/metrics-server/metrics-server:v0.9.0 "$(digest images/metrics-server)" packed metrics-server build_metrics_server
}
