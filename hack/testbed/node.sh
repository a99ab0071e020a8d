# shellcheck shell=bash disable=SC2154 # The other files of the testbed set these variables.
# The stand-in for kindest/node, built from packages.

node_image() {
	export TSBUP_IMAGE=tsbup-dev/node:v$kubernetes_version
	image "$TSBUP_IMAGE" "$(digest node images/system node.sh cmd go.mod)" build_node
}

build_node() {
	local context container
	node_root() { debian_root minbase "$(xargs <"$testbed/node/packages")" | docker import - "$1"; }
	image tsbup-dev/packages:node "$(digest node/packages)" node_root
	go_tools node ./cmd/{coredns,pause,podnet} go.etcd.io/etcd/server/v3 sigs.k8s.io/cri-tools/cmd/crictl github.com/rancher/local-path-provisioner \
		github.com/containerd/containerd/v2/cmd/{containerd,containerd-shim-runc-v2,ctr}

	context=$(mktemp -d)
	cp -r "$testbed/node/." "$context"
	cp "$conda_bin"/kube{adm,ctl,let} "$go_bin"/{containerd,containerd-shim-runc-v2,crictl,ctr} "$context/files/usr/local/bin"
	echo -n "v$kubernetes_version" >"$context/files/kind/version"
	docker build --quiet --network none --tag tsbup-dev/node:empty "$context"
	rm -r "$context"

	# As in kindest/node, the images are in containerd's store but not yet unpacked.
	container=$(docker create --interactive --privileged --network none --entrypoint /usr/local/lib/node/preload tsbup-dev/node:empty)
	system_images | docker start --attach --interactive "$container"
	docker commit --change 'ENTRYPOINT ["/usr/local/bin/entrypoint", "/lib/systemd/systemd"]' "$container" "$1"
	docker rm "$container"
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
	program scratch "$go_bin/pause" /pause $k8s/pause:3.10.1
	program $tools "$go_bin/podnet" /podnet tsbup-dev/podnet:latest
	program scratch "$go_bin/local-path-provisioner" /local-path-provisioner tsbup-dev/local-path-provisioner:latest
	docker save $tools "${refs[@]}"
}
