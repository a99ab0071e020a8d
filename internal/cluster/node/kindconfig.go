package node

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

// kindFile is the user's own kind configuration.
type kindFile struct {
	*v1alpha4.Cluster
	// mark names the file by its meaning, so that its comments, layout and place may change.
	mark string
}

func readKindFile(path string) (*kindFile, error) {
	file, err := yamlfile.Open(path, nil)
	if err != nil {
		return nil, err
	}
	documents, err := file.Documents()
	if err != nil {
		return nil, err
	}
	const want = "the file must hold one Cluster of %s"
	switch {
	case len(documents) == 0:
		return nil, file.Errorf(1, want, kindTypeMeta().APIVersion)
	case len(documents) > 1:
		return nil, documents[1].Errorf(want, kindTypeMeta().APIVersion)
	}
	root, config := documents[0], &v1alpha4.Cluster{}
	for _, field := range [][2]string{{"kind", kindTypeMeta().Kind}, {"apiVersion", kindTypeMeta().APIVersion}} {
		if found := root.Get(field[0]); found.Text != field[1] {
			return nil, found.Errorf(want, kindTypeMeta().APIVersion)
		}
	}
	if err := root.DecodeStrict(config); err != nil {
		return nil, err
	}
	for _, node := range config.Nodes {
		for i, port := range node.ExtraPortMappings {
			node.ExtraPortMappings[i].Protocol = v1alpha4.PortMappingProtocol(strings.ToUpper(string(port.Protocol)))
		}
	}
	if err := checkKindConfig(config, root); err != nil {
		return nil, err
	}

	data, _ := json.Marshal(config) // It has only plain fields.
	mark := fmt.Sprintf("%s%.6x", markBase, sha256.Sum256(data))
	for _, node := range config.Nodes {
		for i, mount := range node.ExtraMounts {
			if node.ExtraMounts[i].HostPath, err = resolveHostPath(mount.HostPath, path); err != nil {
				return nil, err
			}
		}
	}
	return &kindFile{config, mark}, nil
}

// resolveHostPath takes a relative path as relative to the file that has it.
// One that exists from the current directory stays, since that is how kind reads it.
func resolveHostPath(hostPath, file string) (string, error) {
	if _, err := os.Stat(hostPath); err == nil || hostPath == "" || path.IsAbs(hostPath) || filepath.IsAbs(hostPath) {
		return hostPath, nil
	}
	if hostPath == "~" || strings.HasPrefix(filepath.ToSlash(hostPath), "~/") {
		home, err := os.UserHomeDir()
		return filepath.Join(home, hostPath[1:]), err
	}
	return filepath.Abs(filepath.Join(filepath.Dir(file), hostPath))
}

// checkKindConfig finds the mistakes that kind would report with no line, some only after it has made the nodes.
func checkKindConfig(config *v1alpha4.Cluster, root *yamlfile.Node) error {
	network, at := config.Networking, root.Get("networking")
	if network.DisableDefaultCNI {
		return failure.Hint(at.Get("disableDefaultCNI").Errorf("this disables the pod network, which the components need"),
			"create the cluster with kind, install your network, and then run: tsbup start --context CONTEXT --registry HOST/REPO")
	}
	errs := []error{
		checkChoice(at, "ipFamily", network.IPFamily, v1alpha4.IPv4Family, v1alpha4.IPv6Family, v1alpha4.DualStackFamily),
		checkChoice(at, "kubeProxyMode", network.KubeProxyMode, v1alpha4.IPTablesProxyMode, v1alpha4.IPVSProxyMode, v1alpha4.NFTablesProxyMode, "none"),
		checkPort(at, "apiServerPort", network.APIServerPort),
		checkSubnets(at, "podSubnet"),
		checkSubnets(at, "serviceSubnet"),
		checkKubeadmPatches(root),
	}
	for _, patch := range root.Get("containerdConfigPatches").Items {
		if _, err := toml.Decode(patch.Text, new(any)); err != nil {
			errs = append(errs, patch.Errorf("this patch is not TOML: %w", err))
		}
	}
	for i, node := range config.Nodes {
		errs = append(errs, checkNode(node, root.Get("nodes").Items[i]))
	}
	return errors.Join(errs...)
}

func checkNode(node v1alpha4.Node, at *yamlfile.Node) error {
	errs := []error{checkChoice(at, "role", node.Role, v1alpha4.ControlPlaneRole, v1alpha4.WorkerRole), checkKubeadmPatches(at)}
	if _, err := engine.ParseReference(node.Image); err != nil && node.Image != "" {
		errs = append(errs, at.Get("image").Errorf("%w", err))
	}
	for i, port := range node.ExtraPortMappings {
		at := at.Get("extraPortMappings").Items[i]
		errs = append(errs, checkPort(at, "hostPort", port.HostPort), checkPort(at, "containerPort", port.ContainerPort),
			checkChoice(at, "protocol", port.Protocol, v1alpha4.PortMappingProtocolTCP, v1alpha4.PortMappingProtocolUDP, v1alpha4.PortMappingProtocolSCTP))
		if port.HostPort > 0 && port.ListenAddress != "" && net.ParseIP(port.ListenAddress) == nil {
			errs = append(errs, at.Get("listenAddress").Errorf("listenAddress must be an IP address, not %q", port.ListenAddress))
		}
	}
	for i, mount := range node.ExtraMounts {
		at := at.Get("extraMounts").Items[i]
		errs = append(errs, checkChoice(at, "propagation", mount.Propagation,
			v1alpha4.MountPropagationNone, v1alpha4.MountPropagationHostToContainer, v1alpha4.MountPropagationBidirectional))
		if !path.IsAbs(mount.ContainerPath) {
			errs = append(errs, at.Get("containerPath").Errorf("containerPath must be an absolute path, not %q", mount.ContainerPath))
		}
	}
	return errors.Join(errs...)
}

func checkChoice[T ~string](parent *yamlfile.Node, key string, value T, choices ...T) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return parent.Get(key).Errorf("%s must be one of %q, not %q", key, choices, value)
}

// checkPort allows 0 and -1, with which kind and the engine pick one.
func checkPort(parent *yamlfile.Node, key string, port int32) error {
	if port < -1 || port > math.MaxUint16 {
		return parent.Get(key).Errorf("%s must be a port up to %d, not %d", key, math.MaxUint16, port)
	}
	return nil
}

func checkSubnets(parent *yamlfile.Node, key string) error {
	at := parent.Get(key)
	for subnet := range strings.SplitSeq(at.Text, ",") {
		if _, _, err := net.ParseCIDR(subnet); err != nil && at.Kind != yamlfile.Null && at.Text != "" {
			return at.Errorf("%s must be a range such as 10.244.0.0/16, not %q", key, subnet)
		}
	}
	return nil
}

func checkKubeadmPatches(parent *yamlfile.Node) error {
	for _, patch := range parent.Get("kubeadmConfigPatches").Items {
		if _, err := yaml.YAMLToJSON([]byte(patch.Text)); err != nil {
			return patch.Errorf("this patch is not YAML: %w", err)
		}
	}
	return nil
}
