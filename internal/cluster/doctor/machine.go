package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"github.com/docker/docker/api/types/system"

	"github.com/tsbup/tsbup/internal/cluster/node"
)

const (
	minFreeDisk = 3 * gib
	// Below the defaults of most distributions, one node already runs out.
	// Each further node takes as many again.
	instancesPerNode = 64
	minWatches       = 16384
)

// probe prints the two inotify limits, and the free KiB at the path $1.
const probe = `cat /proc/sys/fs/inotify/max_user_{instances,watches}; df -Pk "$1" | { read -r _; read -r _ _ _ free _; echo "$free"; }`

// Machine checks the engine's disk and kernel, for a cluster of so many nodes.
// Where the engine is in a virtual machine or on another host, only a running
// node can see those, and without one there are no findings.
func Machine(ctx context.Context, cluster *node.Cluster, info system.Info, nodes int) []Finding {
	var out []byte
	if host, _ := os.Hostname(); runtime.GOOS == "linux" && info.Name == host {
		out, _ = exec.CommandContext(ctx, "bash", "-c", probe, "bash", info.DockerRootDir).Output()
	} else if cluster.Running() {
		out, _ = cluster.Shell(ctx, cluster.ControlPlane(), probe, "/var")
	}
	return parseProbe(string(out), nodes)
}

func parseProbe(probed string, nodes int) []Finding {
	var figures []int64
	for field := range strings.FieldsSeq(probed) {
		if figure, err := strconv.ParseInt(field, 10, 64); err == nil {
			figures = append(figures, figure)
		}
	}
	if len(figures) != 3 {
		return nil
	}
	instances, watches, free := figures[0], figures[1], figures[2]<<10

	disk := Finding{"disk", OK, fmt.Sprintf("the engine has %.1f GiB free", float64(free)/gib), ""}
	if free < minFreeDisk {
		disk.Result, disk.Fix = Warning, "free some, for instance with: docker system prune"
	}
	inotify := Finding{"inotify", OK, fmt.Sprintf("the limits are %d instances and %d watches", instances, watches), ""}
	if instances < int64(instancesPerNode*(nodes+1)) || watches < minWatches {
		inotify.Result = Warning
		inotify.Detail += `, so pods may fail with "too many open files"`
		inotify.Fix = "on the engine's machine: sudo sysctl fs.inotify.max_user_instances=1024 fs.inotify.max_user_watches=524288"
	}
	return []Finding{disk, inotify}
}
