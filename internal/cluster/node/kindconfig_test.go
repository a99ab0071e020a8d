package node

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tsbup/tsbup/internal/config"
)

func TestAMistakeInAKindFileHasItsLine(t *testing.T) {
	for body, want := range map[string]string{
		"nodez: []":                                                                `kind.yaml:3: unknown key "nodez"`,
		"---\nkind: Cluster":                                                       "kind.yaml:4: the file must hold one Cluster",
		"nodes:\n- role: worker\n- role: master":                                   "kind.yaml:5: role must be one of",
		"nodes:\n- image: Not An Image":                                            "kind.yaml:4: ",
		"networking:\n  disableDefaultCNI: true":                                   "kind.yaml:4: this disables the pod network",
		"networking:\n  podSubnet: 10.244.0.0":                                     "kind.yaml:4: podSubnet must be a range",
		"networking:\n  kubeProxyMode: ebpf":                                       "kind.yaml:4: kubeProxyMode must be one of",
		"containerdConfigPatches:\n- '[plugins'":                                   "kind.yaml:4: this patch is not TOML",
		"kubeadmConfigPatches:\n- 'a: b'\n- 'a: [b'":                               "kind.yaml:5: this patch is not YAML",
		"nodes:\n- extraPortMappings:\n  - containerPort: 80\n    hostPort: 80800": "kind.yaml:6: hostPort must be a port",
		"nodes:\n- extraPortMappings:\n  - protocol: http":                         "kind.yaml:5: protocol must be one of",
		"nodes:\n- extraMounts:\n  - hostPath: /a\n    containerPath: a":           "kind.yaml:6: containerPath must be an absolute path",

		"networking: {ipFamily: dual, kubeProxyMode: none, podSubnet: '10.244.0.0/16,fd00:10:244::/56'}\n" +
			"nodes: [{extraPortMappings: [{containerPort: 53, hostPort: -1, protocol: udp}]}]\ncontainerdConfigPatches: ['a = 1']": "",
	} {
		_, err := Parse(config.Settings{KindConfig: kindConfig(t, body)})
		expectError(t, err, want)
	}
}

func TestAHostPathIsRelativeToItsKindFile(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Chdir(t.TempDir())
	if err := os.Mkdir("here", 0o700); err != nil {
		t.Fatal(err)
	}
	const body = "nodes:\n- extraMounts:\n" +
		"  - {hostPath: ./data, containerPath: /a}\n  - {hostPath: ~/data, containerPath: /b}\n" +
		"  - {hostPath: ./here, containerPath: /c}\n  - {hostPath: /absent, containerPath: /d}\n"
	file := kindConfig(t, body)
	spec := parse(t, config.Settings{KindConfig: file})
	mounts := spec.Config("a").Nodes[0].ExtraMounts
	for i, want := range []string{filepath.Join(filepath.Dir(file), "data"), filepath.Join(home, "data"), "./here", "/absent"} {
		if mounts[i].HostPath != want {
			t.Errorf("got %s, want %s", mounts[i].HostPath, want)
		}
	}
	if moved := parse(t, config.Settings{KindConfig: kindConfig(t, body)}); moved.base.mark != spec.base.mark {
		t.Error("a cluster would refuse the same file from another directory")
	}
}
