# shellcheck shell=bash
# The cache, outside the checkout, in which each thing is made once.

testbed=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${TSBUP_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tsbup-dev}
mkdir -p "$cache"

say() { echo "hack: $*" >&2; }
die() { say "$@"; exit 1; }

# locked CMD... runs a set-up step alone, and away from the caller's standard input and output.
locked() {
	{
		if command -v flock >/dev/null; then flock 9; fi
		"$@" </dev/null >&2
	} 9>"$cache/lock"
}

# digest PATH... names the contents of files and folders of the testbed.
digest() {
	(cd "$testbed" && find "$@" -type f | LC_ALL=C sort | xargs cksum | cksum | cut -d' ' -f1)
}

# made DIR CMD... fills DIR by calling CMD... DIR, unless an earlier call finished.
made() {
	local dir=$1
	shift
	[[ ! -e $dir.done ]] || return 0
	rm -rf "$dir"
	"$@" "$dir"
	touch "$dir.done"
}
