# shellcheck shell=bash
# What the entrypoints of the databases' stand-ins share.

die() { echo "error: $*" >&2; exit 1; }

# setting NAME [DEFAULT] exports NAME, which may instead be in the file that NAME_FILE names.
setting() {
	local name=$1 file=$1_FILE
	[[ -z ${!name} || -z ${!file} ]] || die "$name and $file are both set"
	[[ -z ${!file} ]] || printf -v "$name" %s "$(<"${!file}")"
	export "$name=${!name:-$2}"
	unset "$file"
}

# hand_over USER FOLDER... gives USER what is in the folders and not yet theirs.
hand_over() { find "${@:2}" ! -user "$1" -exec chown "$1" {} +; }

# run_init_files runs the user's files in the order of their names, and SQL through docker_process_sql.
run_init_files() {
	local file
	for file in /docker-entrypoint-initdb.d/*; do
		[[ -e $file ]] || continue
		echo "$0: $file"
		# shellcheck disable=SC1090 # The script is the user's.
		case $file in
		*.sh) if [[ -x $file ]]; then "$file"; else . "$file"; fi ;;
		*.sql) docker_process_sql <"$file" ;;
		*.sql.gz) gzip -dc "$file" | docker_process_sql ;;
		*.sql.xz) xz -dc "$file" | docker_process_sql ;;
		*.sql.zst) zstd -dc "$file" | docker_process_sql ;;
		*) echo "$0: that file is ignored" ;;
		esac
	done
}
