//go:build e2e

package bench

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	docker "github.com/docker/docker/client"

	"github.com/tsbup/tsbup/e2e/harness"
)

const (
	mebibyte = 1 << 20

	// A new cluster is left alone for settling, and then observed for window.
	// Our liveness probes, etcd's progress and the control plane's discovery repeat every thirty seconds.
	settling = 15 * time.Second
	window   = 30 * time.Second
)

func nodeName(c harness.Cluster) string { return c.Name + "-control-plane" }

// nodeStats asks the engine what the node's container has used.
func nodeStats(b *testing.B, c harness.Cluster) container.StatsResponse {
	engine, err := docker.NewClientWithOpts(docker.FromEnv, docker.WithAPIVersionNegotiation())
	must(b, err)
	defer engine.Close()
	response, err := engine.ContainerStatsOneShot(b.Context(), nodeName(c))
	must(b, err)
	defer response.Body.Close()
	var stats container.StatsResponse
	must(b, json.NewDecoder(response.Body).Decode(&stats))
	return stats
}

// idleMillicores is the CPU that the node uses when nobody asks anything of it.
func idleMillicores(b *testing.B, c harness.Cluster) float64 {
	<-time.After(settling)
	before := nodeStats(b, c)
	<-time.After(window)
	after := nodeStats(b, c)
	return 1000 * float64(after.CPUStats.CPUUsage.TotalUsage-before.CPUStats.CPUUsage.TotalUsage) / float64(after.Read.Sub(before.Read))
}

// idleMillicoresOf is idleMillicores for some of the node's containers, in which a small change shows better.
func idleMillicoresOf(b *testing.B, c harness.Cluster, names ...string) float64 {
	<-time.After(settling)
	before, began := cpuSecondsOf(b, c, names...), time.Now()
	<-time.After(window)
	return 1000 * (cpuSecondsOf(b, c, names...) - before) / time.Since(began).Seconds()
}

// cpuSecondsOf is what some of the node's containers have used since they started.
func cpuSecondsOf(b *testing.B, c harness.Cluster, names ...string) (used float64) {
	var all struct {
		Stats []struct {
			Attributes struct{ Metadata struct{ Name string } }
			CPU        struct {
				UsageCoreNanoSeconds struct {
					Value float64 `json:",string"`
				}
			}
		}
	}
	must(b, json.Unmarshal([]byte(c.Run(b, "docker", "exec", nodeName(c), "crictl", "stats", "--output", "json")), &all))
	counted := 0
	for _, stats := range all.Stats {
		if slices.Contains(names, stats.Attributes.Metadata.Name) {
			used += stats.CPU.UsageCoreNanoSeconds.Value / 1e9
			counted++
		}
	}
	if counted != len(names) {
		b.Fatalf("the node reports %d containers for %q", counted, names)
	}
	return used
}

// nodeMebibytes is the node's working set, as "docker stats" shows it.
func nodeMebibytes(b *testing.B, c harness.Cluster) float64 {
	memory := nodeStats(b, c).MemoryStats
	return float64(memory.Usage-cmp.Or(memory.Stats["total_inactive_file"], memory.Stats["inactive_file"])) / mebibyte
}

// podMebibytes returns the working sets that the kubelet reports for our pods and for kube-apiserver.
func podMebibytes(b *testing.B, c harness.Cluster) (ours, apiserver float64) {
	var summary struct {
		Pods []struct {
			PodRef struct{ Name, Namespace string }
			Memory struct{ WorkingSetBytes float64 }
		}
	}
	must(b, json.Unmarshal([]byte(c.Kubectl(b, "get", "--raw", "/api/v1/nodes/"+nodeName(c)+"/proxy/stats/summary")), &summary))
	counted := 0
	for _, pod := range summary.Pods {
		switch size := pod.Memory.WorkingSetBytes / mebibyte; {
		case size > 0 && (pod.PodRef.Namespace == "service-catalog" || pod.PodRef.Namespace == "template-service-broker"):
			ours += size
			counted++
		case strings.HasPrefix(pod.PodRef.Name, "kube-apiserver-"):
			apiserver = size
		}
	}
	if counted != 4 || apiserver == 0 {
		b.Fatalf("the kubelet reports %d of our 4 pods, and %v MiB for kube-apiserver", counted, apiserver)
	}
	return ours, apiserver
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
