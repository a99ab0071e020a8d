package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/connect/forward"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube"
)

const (
	// maxMoves bounds the search for a free port.
	maxMoves = 100
	// lockTimeout outlasts the moment for which [Variables] holds the lock to test it.
	lockTimeout = 300 * time.Millisecond
	// rewatchInterval is the pause before a watch that was refused is tried again.
	rewatchInterval = 2 * time.Second
)

// Forward is a local port that leads to a Service.
type Forward struct {
	forward.Target
	// Bindings are those whose credentials lead there.
	Bindings  []string `json:"bindings,omitempty"`
	LocalPort int      `json:"localPort"`
	// Open is set for a port that is open without the forward.
	Open bool `json:"open,omitempty"`
	// URL is set for what a browser can open.
	URL string `json:"url,omitempty"`
}

// Keep forwards the bound services and the sites until ctx ends, on ports that
// are the same each time for one kubeconfig context. It calls opened with the
// first forwards, and again whenever more appear.
func Keep(ctx context.Context, kubeContext string, opts Options, opened func([]Forward) error) error {
	stable, err := loadStablePorts(kubeContext, opts.Namespace)
	if err != nil {
		return err
	}
	lock := stable.lock()
	defer lock.Close()
	lockCtx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	if _, err := lock.TryLockContext(lockCtx, lockTimeout/10); errors.Is(err, context.DeadlineExceeded) {
		return failure.Hint(fmt.Errorf("namespace %s of %s is already being forwarded", opts.Namespace, kubeContext), "see its addresses with: tsbup env")
	} else if err != nil {
		return fmt.Errorf("keep the forwards' ports: %w", err)
	}

	state, err := readNamespace(ctx, opts)
	if err != nil {
		return err
	}
	forwards, err := opts.newSet(ctx, without(state.targets(), state.openPorts(ctx)))
	if err != nil {
		return err
	}
	defer forwards.Close()
	changed := kube.Changes(ctx, state.catalog.Kube, opts.Namespace, rewatchInterval, &v1beta1.ServiceBindingList{}, &corev1.ServiceList{}, &networkingv1.IngressList{})
	k := forwardLoop{opts, stable, forwards, map[forward.Target]int{}}
	for first := true; ; first = false {
		added, err := k.addMissing(ctx)
		if err != nil && first {
			return err
		}
		if err != nil && ctx.Err() == nil {
			opts.warnf("%v", err)
		}
		if first || len(added) > 0 {
			if err := opened(added); err != nil {
				return err
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Variables returns the variables that go with the open ports and those of [Keep].
// Unless that is running, it also returns the hosts that nothing answers for.
func Variables(ctx context.Context, kubeContext string, opts Options) (variables map[string]string, unserved []string, err error) {
	state, err := readNamespace(ctx, opts)
	if err != nil {
		return nil, nil, err
	}
	if err := state.checkBound(ctx); err != nil {
		return nil, nil, err
	}
	fixed, err := state.projectPorts(ctx)
	if err != nil {
		return nil, nil, err
	}
	stable, err := loadStablePorts(kubeContext, opts.Namespace)
	if err != nil {
		return nil, nil, err
	}
	lock := stable.lock()
	defer lock.Close()
	idle, err := lock.TryRLock()
	if err != nil {
		return nil, nil, fmt.Errorf("look for a running forward: %w", err)
	}
	open := state.openPorts(ctx)
	variables, err = state.variables(func(target forward.Target) int {
		if idle && open[target] == 0 && !slices.Contains(unserved, target.Host()) {
			unserved = append(unserved, target.Host())
		}
		if port := cmp.Or(open[target], fixed[target]); port != 0 {
			return port
		}
		return stable.port(target)
	})
	return variables, unserved, err
}

type forwardLoop struct {
	Options
	stable   *stablePorts
	forwards *forward.Set
	// announced has the local port that each target was last reported with.
	announced map[forward.Target]int
}

func (k forwardLoop) addMissing(ctx context.Context) ([]Forward, error) {
	state, err := readNamespace(ctx, k.Options)
	if err != nil {
		return nil, err
	}
	fixed, err := state.projectPorts(ctx)
	if err != nil {
		return nil, err
	}
	open := state.openPorts(ctx)
	targets, sites := state.targets(), map[forward.Target]Site{}
	for _, site := range state.resolver.sites() {
		targets, sites[site.Target] = append(targets, site.Target), site
	}
	added := []Forward{}
	for _, target := range append(targets, slices.SortedFunc(maps.Keys(fixed), byName)...) {
		if open[target] == 0 && k.forwards.Port(target) == 0 {
			if err := k.add(target, fixed[target]); err != nil {
				return added, err
			}
		}
		f := Forward{Target: target, LocalPort: cmp.Or(open[target], k.forwards.Port(target)), Open: open[target] != 0}
		if k.announced[target] == f.LocalPort {
			continue
		}
		k.announced[target], f.Bindings = f.LocalPort, state.bindingsOf(target)
		if site, ok := sites[target]; ok {
			f.URL = site.URL(f.LocalPort)
		}
		added = append(added, f)
	}
	return added, k.stable.save()
}

// add forwards the project's own port, or if that is 0 the target's stable one.
func (k forwardLoop) add(target forward.Target, fixed int) error {
	if fixed != 0 {
		return failure.Hint(k.forwards.Add(target, fixed), "free port %d, or set another in %s", fixed, config.LocalFileName)
	}
	usual := k.stable.port(target)
	err := k.forwards.Add(target, usual)
	for i := 0; err != nil && i < maxMoves; i++ {
		if err = k.forwards.Add(target, k.stable.move(target)); err == nil {
			k.warnf("port %d is taken, so %s is on %d from now on; run tsbup env again", usual, target, k.forwards.Port(target))
		}
	}
	return err
}
