# shellcheck shell=bash disable=SC2154 # The other files of the testbed set these variables.
# Stand-ins for the images of the starters that only "make test-starters" runs. They are too large for hack/dev to build.

# starter_programs NAME leaves in $programs a folder that has what starters/NAME/programs lists, and starters/NAME/npm, ready to be /opt/programs.
starter_programs() {
	local list=$testbed/starters/$1/programs npm=$testbed/starters/$1/npm
	programs=$cache/starter-$1-$(cksum <"$list" | cut -d' ' -f1)
	fetch_programs() {
		say "installing $(xargs <"$list")"
		if grep -q @ "$list"; then
			CGO_ENABLED=0 GOBIN=$1/bin xargs go install -ldflags='-s -w' <"$list"
		else
			command -v micromamba >/dev/null || die "install micromamba, which fetches them"
			micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$1" --relocate-prefix /opt/programs --file "$list"
		fi
		[[ ! -e $npm ]] || PATH=$1/bin:$PATH xargs npm install --global --prefix "$1" --omit=optional --ignore-scripts <"$npm"
	}
	made "$programs" fetch_programs
}

# starter_image NAME REF builds starters/NAME/Dockerfile, with the programs in its context.
starter_image() {
	starter_programs "$1"
	local folder=${programs##*/}
	tar -c --transform="s,^$folder,programs,S" --exclude='*.a' --exclude="$folder"/{bin/mongos,include,conda-meta,man,share/{doc,man,info,locale,terminfo}} \
		-C "$testbed/starters/$1" . -C "$testbed/images" entrypoint-lib.sh -C "$cache" "$folder" |
		docker build --quiet --network none --tag "$2" -
}

starter_images() {
	local name ref
	base_image memcached
	base_image system
	for name in mailpit mongodb mysql nats pgvector rabbitmq s3 valkey; do
		ref=$(sed -n '/name: IMAGE$/,/required:/s/^ *value: //p' "$testbed/../../templates/$name.yaml")
		image "$ref" "$(digest "starters/$name" images/entrypoint-lib.sh)" starter_image "$name"
	done
}

# starter_clients puts on PATH a Python with their clients, and one for NATS, which conda-forge lacks.
starter_clients() {
	local bin
	conda_tools python=3.13 boto3 cryptography pika psycopg2 pymongo pymysql redis-py
	bin=$cache/go-nats-client-$(digest starters/nats-client)
	build_client() { CGO_ENABLED=0 go -C "$testbed/starters/nats-client" build -o "$1/" .; }
	made "$bin" build_client
	PATH=$bin:$PATH
}
