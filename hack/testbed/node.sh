# shellcheck shell=bash disable=SC2154 # The other files of the testbed set these variables.
# The stand-in for kindest/node: kind's own files, on Debian's packages.

# The names stay when the sources change, since tsbup refuses to start a cluster under another image's name.
node_image() {
	local sources
	sources=$(digest node images/system node.sh cmd go.mod)
	export TSBUP_IMAGE=tsbup-dev/node:v$kubernetes_version
	export E2E_SLOW_BOOT_IMAGE=tsbup-dev/node-slow-boot:v$kubernetes_version
	image "$TSBUP_IMAGE" "$sources" build_node
	slow_boot() { printf 'FROM %s\nENV SLOW_BOOT=1\n' "$TSBUP_IMAGE" | docker build --quiet --tag "$1" -; }
	image "$E2E_SLOW_BOOT_IMAGE" "$sources" slow_boot
}

build_node() {
	local context container kind podnet
	node_root() { debian_root minbase "$(xargs <"$testbed/node/packages")" | docker import - "$1"; }
	image tsbup-dev/packages:node "$(digest node/packages)" node_root
	go_tools podnet ./cmd/podnet
	podnet=$go_bin/podnet
	go_tools node ./cmd/{coredns,pause} go.etcd.io/etcd/server/v3 sigs.k8s.io/cri-tools/cmd/crictl github.com/rancher/local-path-provisioner \
		github.com/containerd/containerd/v2/cmd/{containerd,containerd-shim-runc-v2,ctr}
	go -C "$testbed" mod download sigs.k8s.io/kind
	kind=$(go -C "$testbed" list -m -f '{{.Dir}}' sigs.k8s.io/kind)

	context=$(mktemp -d)
	cp -r "$testbed/node/." "$context"
	cp -r --no-preserve=mode "$kind/images/base/files" "$context/base"
	install -D -t "$context/files/usr/bin" "$conda_bin"/kube{adm,ctl,let}
	install -D -t "$context/files/usr/local/bin" "$go_bin"/{containerd,containerd-shim-runc-v2,crictl,ctr}
	kindnet_manifest >"$context/files/kind/manifests/default-cni.yaml"
	echo -n "v$kubernetes_version" >"$context/files/kind/version"
	docker build --quiet --network none --tag tsbup-dev/node:empty "$context"
	rm -r "$context"

	# As in kindest/node, the images are in containerd's store but not yet unpacked.
	container=$(docker create --interactive --privileged --network none --entrypoint /usr/local/lib/node/preload tsbup-dev/node:empty)
	system_images | docker start --attach --interactive "$container"
	docker commit --change 'ENTRYPOINT ["/usr/local/lib/node/boot", "/usr/local/lib/node/init"]' "$container" "$1"
	docker rm "$container"
}

# kind keeps its network's manifest, and the image that it names, in Go constants.
kindnetd_image() { sed -n 's/^const kindnetdImage = "\(.*\)"/\1/p' "$kind/pkg/build/nodeimage/const_cni.go" | grep .; }
kindnet_manifest() {
	sed -n "/^const defaultCNIManifest/,/^\`/{ s|\` + kindnetdImage + \`|$(kindnetd_image)|; /\`/!p }" "$kind/pkg/build/nodeimage/const_cni.go" | grep .
}

# system_images writes an archive of the images that kubeadm and the node's manifests name.
system_images() {
	local k8s=registry.k8s.io v=v$kubernetes_version refs=() tools=tsbup-dev/system:latest
	program() { # BASE FILE PATH REF
		local context
		context=$(mktemp -d)
		cp "$2" "$context/program"
		printf 'FROM %s\nCOPY program %s\nENTRYPOINT ["%s"]\n' "$1" "$3" "$3" >"$context/Dockerfile"
		docker build --quiet --network none --tag "$4" "$context" >/dev/null
		rm -r "$context"
		refs+=("$4")
	}
	layered system $tools >/dev/null
	for name in kube-{apiserver,controller-manager,scheduler,proxy}; do
		program $tools "$conda_bin/$name" "/usr/local/bin/$name" "$k8s/$name:$v"
	done
	program scratch "$go_bin/server" /usr/local/bin/etcd $k8s/etcd:3.6.5-0
	program scratch "$go_bin/coredns" /coredns $k8s/coredns/coredns:v1.12.1
	program scratch "$go_bin/pause" /pause "$(sed -n 's/^ *sandbox_image = "\(.*\)"/\1/p' "$kind/images/base/files/etc/containerd/config.toml")"
	program $tools "$podnet" /podnet "$(kindnetd_image)"
	program scratch "$go_bin/local-path-provisioner" /local-path-provisioner tsbup-dev/local-path-provisioner:latest
	docker save $tools "${refs[@]}"
}
