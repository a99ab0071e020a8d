package connect

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tsbup/tsbup/internal/connect/forward"
	"github.com/tsbup/tsbup/internal/failure"
)

const (
	// maxMoves bounds the search for a free port.
	maxMoves = 100
	// lockTimeout outlasts the moment for which [Variables] holds the lock to test it.
	lockTimeout = 300 * time.Millisecond
)

// Forward is a local port that leads to a Service.
type Forward struct {
	forward.Target
	// Bindings are those whose credentials lead there.
	Bindings  []string `json:"bindings,omitempty"`
	LocalPort int      `json:"localPort"`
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
	open, err := opts.newSet(ctx, state.targets())
	if err != nil {
		return err
	}
	defer open.Close()
	changed, err := watchNamespace(ctx, opts)
	if err != nil {
		return err
	}
	k := forwardLoop{opts, stable, open}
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

// Variables returns the variables that go with the ports of [Keep], and whether that is running.
func Variables(ctx context.Context, kubeContext string, opts Options) (variables map[string]string, forwarded bool, err error) {
	state, err := readNamespace(ctx, opts)
	if err != nil {
		return nil, false, err
	}
	if err := state.checkBound(ctx); err != nil {
		return nil, false, err
	}
	stable, err := loadStablePorts(kubeContext, opts.Namespace)
	if err != nil {
		return nil, false, err
	}
	lock := stable.lock()
	defer lock.Close()
	free, err := lock.TryRLock()
	if err != nil {
		return nil, false, fmt.Errorf("look for a running forward: %w", err)
	}
	variables, err = state.variables(stable.port)
	return variables, !free, err
}

type forwardLoop struct {
	Options
	stable *stablePorts
	open   *forward.Set
}

func (k forwardLoop) addMissing(ctx context.Context) ([]Forward, error) {
	state, err := readNamespace(ctx, k.Options)
	if err != nil {
		return nil, err
	}
	targets, sites := state.targets(), map[forward.Target]Site{}
	for _, site := range state.resolver.sites() {
		targets, sites[site.Target] = append(targets, site.Target), site
	}
	added := []Forward{}
	for _, target := range targets {
		if k.open.Port(target) != 0 {
			continue
		}
		if err := k.add(target); err != nil {
			return added, err
		}
		f := Forward{Target: target, Bindings: state.bindingsOf(target), LocalPort: k.open.Port(target)}
		if site, ok := sites[target]; ok {
			f.URL = site.URL(f.LocalPort)
		}
		added = append(added, f)
	}
	return added, k.stable.save()
}

func (k forwardLoop) add(target forward.Target) error {
	usual := k.stable.port(target)
	err := k.open.Add(target, usual)
	for i := 0; err != nil && i < maxMoves; i++ {
		if err = k.open.Add(target, k.stable.move(target)); err == nil {
			k.warnf("port %d is taken, so %s is on %d from now on; run tsbup env again", usual, target, k.open.Port(target))
		}
	}
	return err
}
