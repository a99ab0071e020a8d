package node

import (
	"embed"
	"regexp"

	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
)

//go:embed tunings/*.yaml
var tuningFiles embed.FS

// tune puts our kubeadm patches ahead of the user's, so that theirs win. Each
// file gives its reason. A node of unknown version gets only those that every version knows.
func tune(config *v1alpha4.Cluster, kubernetes *version.Version, ephemeral bool) {
	single := count(config.Nodes, v1alpha4.ControlPlaneRole) == 1
	var patches []string
	for _, tuning := range []struct {
		file, since string
		wanted      bool
	}{
		{"no-leader-election.yaml", "0.0", single},
		{"etcd-election.yaml", "0.0", single},
		{"controller-rate.yaml", "0.0", true},
		{"aggregator-routing.yaml", "0.0", true},
		// The setting is deprecated, so it is left out for versions that we have not seen.
		{"sole-api-server.yaml", "1.11", single && kubernetes.LessThan(version.MajorMinor(1, 35))},
		{"proxy-sync.yaml", "0.0", true},
		{"ecdsa-keys.yaml", "1.31", true},
		// The flag has another name in the etcd of earlier versions.
		{"etcd-progress.yaml", "1.34", true},
		{"etcd-grpc.yaml", "1.31", true},
		{"no-fsync.yaml", "1.22", ephemeral},
	} {
		if tuning.wanted && kubernetes.AtLeast(version.MustParseGeneric(tuning.since)) {
			patch, err := tuningFiles.ReadFile("tunings/" + tuning.file)
			if err != nil {
				panic(err) // The table above is wrong.
			}
			patches = append(patches, string(patch))
		}
	}
	config.KubeadmConfigPatches = append(patches, config.KubeadmConfigPatches...)
}

// kubernetesVersion reads the version from the first of the images whose tag is one. Failing that it returns 0.0.
func kubernetesVersion(images ...string) *version.Version {
	for _, image := range images {
		if match := regexp.MustCompile(`:v(1\.\d+\.\d+)[^/]*$`).FindStringSubmatch(image); match != nil {
			if parsed, err := version.ParseGeneric(match[1]); err == nil {
				return parsed
			}
		}
	}
	return version.MajorMinor(0, 0)
}
