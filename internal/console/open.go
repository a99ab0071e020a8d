package console

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/internal/connect"
	"github.com/tsbup/tsbup/internal/connect/forward"
	"github.com/tsbup/tsbup/internal/failure"
)

type opened struct {
	URL string `json:"url"`
}

// open returns an address on this machine that leads to a web Service, for at least as long as the console runs.
func (s *Server) open(ctx context.Context, r request) (any, error) {
	var target forward.Target
	if err := r.decode(&target); err != nil {
		return nil, err
	}
	target.Namespace = r.client.Namespace
	sites, err := connect.Sites(ctx, r.client.Kube, target.Namespace)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(sites, func(site connect.Site) bool { return site.Target == target })
	if i < 0 {
		return nil, failure.Usagef("%s is not a web service", target)
	}
	config := s.connection().Config
	forwarder, err := forward.New(config)
	if err != nil {
		return nil, err
	}
	// A forward waits for a pod, which in a new tab looks like a page that never loads.
	if err := forwarder.CheckReady(ctx, target); err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", target.Service, err)
	}
	if port, err := connect.OpenPort(ctx, r.client.Kube, target); port != 0 || err != nil {
		return opened{sites[i].URL(port)}, err
	}
	if err := forwarder.CheckAccess(ctx, target); err != nil {
		return nil, err
	}
	port, err := s.forwards.to(config, forwarder, target)
	return opened{sites[i].URL(port)}, err
}

// forwards are the ports that Open buttons have asked for.
type forwards struct {
	mu sync.Mutex
	// Each connection has a set, so that a reconnection leaves open pages working.
	sets map[*rest.Config]*forward.Set
}

func (f *forwards) to(config *rest.Config, forwarder *forward.Forwarder, target forward.Target) (port int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	set := f.sets[config]
	if set == nil {
		set = forwarder.NewSet(context.Background())
		f.sets[config] = set
	}
	if set.Port(target) == 0 {
		err = set.Add(target, 0)
	}
	return set.Port(target), err
}

func (f *forwards) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, set := range f.sets {
		set.Close()
	}
}
