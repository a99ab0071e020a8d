package data

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/kube/ready"
)

const (
	lockName = "tsbup-data"
	// The leases of processes on other machines end this long after their last renewal.
	lockDuration    = time.Minute
	sessionDuration = time.Hour
	renewInterval   = 10 * time.Second
	cleanupTimeout  = 2 * time.Minute
)

// machine names the space in which this process's ID means something.
var machine = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return host + "-" + digest(namespace, boot)
})

func holder() string { return fmt.Sprintf("%d@%s", os.Getpid(), machine()) }

// holderVariable tells a tsbup that a setup step starts who is waiting for it with the lock.
const holderVariable = "TSBUP_SETUP_HOLDER"

// lease is one that this process renews until it stops.
type lease struct {
	*coordinationv1.Lease
	stop context.CancelFunc
}

func (c *Client) takeLease(ctx context.Context, name string, duration time.Duration, labels map[string]string) (lease, error) {
	held := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: name, Labels: labels},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity: new(holder()), LeaseDurationSeconds: new(int32(duration.Seconds())), RenewTime: new(metav1.NowMicro()),
		},
	}
	if err := c.kube.Create(ctx, held); err != nil {
		return lease{}, fmt.Errorf("create Lease %s: %w", name, err)
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		_ = wait.PollUntilContextCancel(ctx, renewInterval, false, func(ctx context.Context) (bool, error) {
			patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"spec":{"renewTime":%q}}`, held.UID, time.Now().UTC().Format(metav1.RFC3339Micro))
			return apierrors.IsNotFound(c.kube.Patch(ctx, held.DeepCopy(), client.RawPatch(types.MergePatchType, patch))), nil
		})
	}()
	return lease{held, stop}, nil
}

func (c *Client) deleteLease(ctx context.Context, l *coordinationv1.Lease) error {
	err := c.kube.Delete(ctx, l, client.Preconditions{UID: &l.UID})
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

// abandoned reports whether a lease's holder is gone. On this machine, that shows at once.
func abandoned(l *coordinationv1.Lease) bool {
	id, at, _ := strings.Cut(ptr.Deref(l.Spec.HolderIdentity, ""), "@")
	if pid, err := strconv.Atoi(id); err == nil && at == machine() {
		process, err := os.FindProcess(pid)
		if err != nil {
			return true
		}
		defer process.Release() //nolint:errcheck // It only frees a handle.
		if errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone) {
			return true
		}
	}
	return l.Spec.RenewTime == nil || time.Since(l.Spec.RenewTime.Time) > time.Duration(ptr.Deref(l.Spec.LeaseDurationSeconds, 0))*time.Second
}

// lock keeps other commands from changing the namespace's live data and records.
func (c *Client) lock(ctx context.Context) (unlock func(), err error) {
	for {
		held, err := c.takeLease(ctx, lockName, lockDuration, nil)
		if err == nil {
			return sync.OnceFunc(func() {
				held.stop()
				ctx, cancel := cleanupContext(ctx)
				defer cancel()
				_ = c.deleteLease(ctx, held.Lease) // Or else it is abandoned.
			}), nil
		} else if !apierrors.IsAlreadyExists(err) {
			return nil, err
		}
		err = c.await(ctx, &coordinationv1.LeaseList{}, func(ctx context.Context) error {
			var other coordinationv1.Lease
			err := c.get(ctx, lockName, &other)
			if parent := os.Getenv(holderVariable); parent != "" && parent == ptr.Deref(other.Spec.HolderIdentity, "") {
				return ready.Stuck(errors.New("a setup step cannot set up, reset, save or restore the services that it is a step for"), 0)
			} else if err == nil && !abandoned(&other) {
				return fmt.Errorf("waiting for process %s, which is working on the data", ptr.Deref(other.Spec.HolderIdentity, ""))
			} else if err == nil {
				err = c.deleteLease(ctx, &other)
			}
			if client.IgnoreNotFound(err) != nil {
				return ready.Stuck(err, renewInterval)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
}

func cleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
}
