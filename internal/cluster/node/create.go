package node

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	kind "sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/cluster/constants"
	kindexec "sigs.k8s.io/kind/pkg/exec"
	"sigs.k8s.io/kind/pkg/log"

	"github.com/tsbup/tsbup/internal/failure"
)

// outputLines is how much of a failed command's output an error shows.
const outputLines = 10

//go:embed scripts/finish.sh
var finishScript string

// Creation is a run of kind, which takes no context and so cannot be told to end.
type Creation struct {
	cluster *Cluster
	booted  chan struct{}
	done    chan struct{}
	err     error

	patchesContainerd bool
}

// Create sets kind going. Its nodes stay, whatever happens, until [Creation.Abandon].
func (c *Cluster) Create(config *v1alpha4.Cluster) *Creation {
	creation := &Creation{cluster: c, booted: make(chan struct{}), done: make(chan struct{})}
	creation.patchesContainerd = len(config.ContainerdConfigPatches)+len(config.ContainerdConfigPatchesJSON6902) > 0
	go func() {
		defer close(creation.done)
		creation.err = c.runKind(config, bootWatcher{booted: sync.OnceFunc(func() { close(creation.booted) })})
	}()
	return creation
}

func (c *Cluster) runKind(config *v1alpha4.Cluster, logger log.Logger) error {
	// kind insists on writing a kubeconfig, and is careless with the user's.
	// It makes this folder only at the end, so a run that is killed leaves none.
	dir := filepath.Join(os.TempDir(), "tsbup-"+rand.Text())
	defer os.RemoveAll(dir)

	provider := kind.ProviderWithDocker()
	if c.engine.Command == "podman" {
		provider = kind.ProviderWithPodman()
	}
	return kind.NewProvider(provider, kind.ProviderWithLogger(logger)).Create(c.Name,
		kind.CreateWithV1Alpha4Config(config.DeepCopy()),
		kind.CreateWithKubeconfigPath(filepath.Join(dir, "kubeconfig")),
		kind.CreateWithRetain(true))
}

// Booted returns once the nodes can take images, which is well before Kubernetes runs.
func (c *Creation) Booted(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-c.booted:
	case <-c.done:
		if c.err != nil {
			return explain(c.err)
		}
	}
	// On cgroup v1, kind goes on before systemd has even started.
	if err := c.cluster.awaitRunning(ctx); err != nil || !c.patchesContainerd {
		return err
	}
	return c.cluster.checkContainerd(ctx)
}

// Finish returns once kind is done, and marks the cluster as whole.
func (c *Creation) Finish(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-c.done:
	}
	if c.err != nil {
		return explain(c.err)
	}
	for _, n := range c.cluster.withRole(constants.ControlPlaneNodeRoleValue) {
		if _, err := c.cluster.Shell(ctx, n.Name, finishScript, finishedFile); err != nil {
			return err
		}
	}
	return nil
}

// Ended reports whether kind has returned.
func (c *Creation) Ended() bool { return closed(c.done) }

// Collided reports whether kind failed on a node that it did not make itself:
// one that the engine was still making for a run that has been killed.
func (c *Creation) Collided() bool {
	return c.Ended() && c.err != nil && regexp.MustCompile(`is already in use|already exist for`).MatchString(explain(c.err).Error())
}

func closed(signal chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// Abandon removes the cluster. That is also what ends kind, which may make one more node before it notices.
func (c *Creation) Abandon(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		allMade := closed(c.booted) || closed(c.done)
		return allMade, c.cluster.Delete(ctx)
	})
}

// explain brings out the end of a failed command's output, which kind keeps out of its message.
// The command line is left out, since it may hold a proxy's password.
func explain(err error) error {
	if failed := kindexec.RunErrorForError(err); failed != nil {
		doing, _, _ := strings.Cut(err.Error(), `command "`)
		lines := strings.Split(strings.TrimSpace(string(failed.Output)), "\n")
		for i, line := range lines {
			if strings.HasPrefix(line, "k8s.io/kubernetes/") { // kubeadm ends with a stack trace.
				lines = lines[:i]
				break
			}
		}
		err = errors.New(doing + strings.Join(lines[max(0, len(lines)-outputLines):], "\n  "))
	}
	return failure.Hint(fmt.Errorf("create the cluster: %w", err), "check this machine with: tsbup doctor")
}

// bootWatcher learns from kind's log that the nodes are up and configured.
// Should kind reword the line, a start gets slower and is still correct.
type bootWatcher struct {
	log.NoopLogger
	log.NoopInfoLogger
	booted func()
}

func (w bootWatcher) V(log.Level) log.InfoLogger { return w }

func (w bootWatcher) Infof(format string, args ...any) {
	if strings.Contains(fmt.Sprintf(format, args...), "Starting control-plane") {
		w.booted()
	}
}
