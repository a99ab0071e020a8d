package project

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/kube/ready"
)

// Service is the state of an instance in the project's namespace.
type Service struct {
	Name  string `json:"name"`
	Class string `json:"class"`
	Ready bool   `json:"ready"`
	// Message says why it is not ready.
	Message string `json:"message,omitempty"`
}

// Workload is the state of a workload or a Job that the project has applied.
type Workload struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Ready     bool   `json:"ready"`
	// Message says why it is not ready.
	Message string `json:"message,omitempty"`
}

// Status returns the state of the namespace's instances, and of the workloads that env's last
// start applied. It reads no manifest, and leaves out what the user may not see.
func Status(ctx context.Context, env *config.Environment, opts Options) (instances []Service, workloads []Workload, _ error) {
	catalog, err := services.New(opts.Config, opts.Namespace)
	if err != nil {
		return nil, nil, err
	}
	visible := func(err error) error {
		if apierrors.IsForbidden(err) {
			return nil
		}
		return ignoreNoMatch(err)
	}
	var group errgroup.Group
	group.Go(func() (err error) { instances, err = serviceStates(ctx, catalog); return visible(err) })
	group.Go(func() (err error) {
		workloads, err = workloadStates(ctx, catalog.Kube, env.Path, opts)
		return visible(err)
	})
	err = group.Wait()
	return instances, workloads, services.Explain(err)
}

func serviceStates(ctx context.Context, catalog *services.Client) ([]Service, error) {
	instances, err := catalog.Instances(ctx)
	var states []Service
	for _, instance := range instances {
		state := Service{Name: instance.Name, Class: instance.Class}
		switch health := instance.Health; {
		case health.State == services.Unhealthy || health.State == services.Starting:
			state.Message = cmp.Or(health.Message, instance.Status.Message)
		case instance.Status.Ready:
			state.Ready = true
		default:
			state.Ready, state.Message = instance.Status.State == services.NotUpdated, cmp.Or(instance.Status.Message, string(instance.Status.State))
		}
		states = append(states, state)
	}
	return states, err
}

func workloadStates(ctx context.Context, c client.Client, file string, opts Options) ([]Workload, error) {
	refs, err := applied(ctx, c, file, opts.Namespace)
	if err != nil {
		return nil, err
	}
	for _, r := range refs {
		if r.isChart() {
			_, objects, err := opts.releaseStatus(ctx, c, r)
			if err != nil {
				return nil, err
			}
			refs = append(refs, objects...)
		}
	}
	refs = slices.DeleteFunc(refs, func(r ref) bool { return !hasReadiness(r) || r.is("PersistentVolumeClaim") })
	sightings, err := sight(ctx, c, refs)
	if err != nil {
		return nil, err
	}
	var states []Workload
	for _, r := range refs {
		s, now := sightings[r], time.Now()
		state := Workload{Kind: r.Kind, Name: r.Name, Namespace: r.Namespace, Ready: true}
		// A container that has only just started is no reason to call it unready here.
		if found := (&tracker{ref: r, booted: opts.Booted}).see(s, now, now); found.crash != nil || s.verdict.State != ready.Ready {
			state.Ready, state.Message = false, found.detail
		}
		states = append(states, state)
	}
	return states, nil
}

// applied returns the objects that the project file had at its last start.
func applied(ctx context.Context, c client.Reader, file, namespace string) ([]ref, error) {
	if file == "" {
		return nil, nil
	}
	inventories, err := listInventories(ctx, c)
	have := &observed{inventories: inventories}
	have.files = locateFiles(file, have)
	owners := findOwners(&wanted{file: file, namespace: namespace}, have)
	var refs []ref
	for _, i := range inventories {
		if owners.wrote(i, namespace) {
			refs = append(refs, i.Objects...)
		}
	}
	return sortRefs(refs), err
}
