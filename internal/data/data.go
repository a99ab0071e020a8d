// Package data looks after what is in a project's services: it seeds and sets
// them up, takes snapshots, resets them, and hands out fresh copies.
//
// All of that rests on copies within the running server, which the template's
// [driver.Driver] makes, or else on copies of the server's volumes (claims.go, stopped.go).
// Work is done on a copy, and live data changes only by a swap
// with a finished one (replace.go). The copies that are kept are listed in a record on
// the instance (record.go). Any other belongs to a command, for as long as its lease lasts (session.go).
package data

import (
	"context"
	"errors"
	"fmt"
	"sync"

	batchv1 "k8s.io/api/batch/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
)

// Options say whose data is meant.
type Options struct {
	Config    *rest.Config
	Namespace string
	// Project has the seeds and the setup. Without services of its own, it stands for all of the namespace.
	Project *config.Environment
	// Jobs are those that the setup names. It ends before a step whose Job is missing.
	Jobs map[string]*batchv1.Job
	// Copies is the value of [CopiesVariable], for a command that was started on copies.
	Copies string
	// Progress and Warn may be nil, and are called concurrently.
	Progress, Warn func(message string)
}

// Client acts with the user's own rights. It is safe for concurrent use.
type Client struct {
	Options
	catalog *services.Client
	kube    client.WithWatch
	core    corev1client.CoreV1Interface
}

// New makes no request.
func New(opts Options) (*Client, error) {
	if opts.Project == nil {
		opts.Project = &config.Environment{}
	}
	catalog, err := services.New(opts.Config, opts.Namespace)
	if err != nil {
		return nil, err
	}
	core, err := corev1client.NewForConfig(opts.Config)
	return &Client{Options: opts, catalog: catalog, kube: catalog.Kube, core: core}, err
}

func (c *Client) progressf(format string, args ...any) {
	if c.Progress != nil {
		c.Progress(fmt.Sprintf(format, args...))
	}
}

func (c *Client) warnf(format string, args ...any) {
	if c.Warn != nil {
		c.Warn(fmt.Sprintf(format, args...))
	}
}

func (c *Client) get(ctx context.Context, name string, obj client.Object) error {
	return c.kube.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: name}, obj)
}

// each works on the services side by side. One's failure does not cut another's work short.
func each(all []*service, work func(*service) error) error {
	errs := make([]error, len(all))
	var group sync.WaitGroup
	for i, s := range all {
		group.Go(func() {
			if err := work(s); err != nil {
				errs[i] = fmt.Errorf("service %s: %w", s.name, err)
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

func filter[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
