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

# layered DIR REF builds images/DIR/Dockerfile on the unpacked packages that images/DIR/packages lists.
layered() {
	local dir=$testbed/images/$1
	unpacked() { debian_root extract "$(xargs <"$dir/packages")" | docker import - "$1"; }
	image "tsbup-dev/packages:$1" "$(digest "images/$1/packages")" unpacked
	tar -c -C "$dir" . -C .. entrypoint-lib.sh | docker build --quiet --network none --build-arg "BASE=tsbup-dev/packages:$1" --tag "$2" -
}

workload_images() {
	local dir refs ref
	while read -r dir refs; do
		for ref in $refs; do
			image "$ref" "$(digest "images/$dir" images/entrypoint-lib.sh)" layered "$dir" </dev/null
		done
	done < <(grep -v '^#' "$testbed/images/workloads")
}
