// Package doctor finds what on a machine would keep a cluster from working, and says how to fix it.
package doctor

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/system"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/failure"
)

// Result is how a check came out.
type Result string

// A warning may not matter; after a failure no cluster will work.
const (
	OK      Result = "ok"
	Warning Result = "warning"
	Failed  Result = "failed"
)

// Finding is the outcome of one check.
type Finding struct {
	Check  string `json:"check"`
	Result Result `json:"result"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// FromError is the finding of a check that returned err, whose hints are the fix.
func FromError(check string, err error, otherwise string) Finding {
	if err == nil {
		return Finding{check, OK, otherwise, ""}
	}
	return Finding{check, Failed, err.Error(), strings.Join(failure.Hints(err), "; ")}
}

const (
	gib = 1 << 30
	// minMemory is what a virtual machine of 2 GiB has left after its kernel.
	minMemory = 1.8 * gib
)

// Engine checks what an engine says of itself.
func Engine(info system.Info) []Finding {
	return []Finding{platform(info), memory(info), cgroups(info)}
}

func platform(info system.Info) Finding {
	found := Finding{"platform", OK, fmt.Sprintf("%s/%s, version %s", info.OSType, engine.PlatformOf(info).Architecture, info.ServerVersion), ""}
	if Rootless(info) {
		found.Detail += ", rootless"
	}
	if info.OSType != "linux" {
		found.Result, found.Fix = Failed, "switch the engine to Linux containers"
	}
	return found
}

func memory(info system.Info) Finding {
	found := Finding{"memory", OK, fmt.Sprintf("the engine has %.1f GiB", float64(info.MemTotal)/gib), ""}
	if float64(info.MemTotal) < minMemory {
		found.Result, found.Fix = Warning, "give it 2 GiB or more, in Docker Desktop's settings or with: colima start --memory 4"
	}
	return found
}

func cgroups(info system.Info) Finding {
	switch v2 := info.CgroupVersion == "2"; {
	case Rootless(info) && !v2:
		return Finding{"cgroups", Failed, "a rootless engine needs cgroup v2", "boot with systemd.unified_cgroup_hierarchy=1"}
	case Rootless(info) && info.CgroupDriver == "none":
		return Finding{"cgroups", Failed, "the rootless engine may not manage cgroups", "set Delegate=yes for user@.service: https://kind.sigs.k8s.io/docs/user/rootless/"}
	case !v2:
		return Finding{"cgroups", OK, "version 1, which Kubernetes accepts up to 1.34", ""}
	}
	return Finding{"cgroups", OK, "version 2", ""}
}

// Rootless reports whether the engine runs without root.
func Rootless(info system.Info) bool {
	return slices.ContainsFunc(info.SecurityOptions, func(option string) bool { return strings.Contains(option, "name=rootless") })
}

// Proxy checks the proxy variables, which kind hands to the nodes with the cluster's own addresses exempt.
func Proxy() Finding {
	found := Finding{"proxy", OK, "none is set", ""}
	for _, name := range []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"} {
		value := os.Getenv(name)
		if value == "" {
			continue
		}
		if !strings.Contains(value, "://") {
			value = "http://" + value
		}
		// Only the host is ever shown: the rest may hold a password.
		switch address, err := url.Parse(value); {
		case err != nil:
			return Finding{"proxy", Warning, name + " is not a URL", "set it as http://HOST:PORT"}
		case engine.IsLoopback(address.Hostname()):
			return Finding{"proxy", Warning,
				fmt.Sprintf("%s is %s, which to a node is the node itself, so only images that come through the engine can be had", name, address.Host),
				"set it to an address that containers reach, such as host.docker.internal, before the cluster is made"}
		default:
			found.Detail = address.Host + ", with the cluster's own addresses exempt"
		}
	}
	return found
}
