# shellcheck shell=bash
# Writes the CNI configuration $2 to the file $1, unless kindnetd was first.
# The other arguments are routes: a pod range, then the address of its node.

if [[ ! -e $1 ]]; then
	# containerd watches the directory, and must not see half a file.
	mkdir -p "${1%/*}"
	echo "$2" >"$1.tsbup"
	mv "$1.tsbup" "$1"
fi
shift 2
while (($#)); do
	ip route replace "$1" via "$2"
	shift 2
done
