// Package bootstrap starts, stops and deletes Kubernetes clusters that have
// the service catalog and the template broker in them. It offers what the tsbup
// command does to Go tests and tools.
package bootstrap

import (
	"context"

	"github.com/tsbup/tsbup/internal/cluster"
)

// Start makes the cluster that opts describe, from whatever there is: nothing,
// or one that is running, stopped, half made or older. When it returns, classes
// can be listed and provisioned and DNS answers.
//
// If it fails or ctx ends, it removes a cluster that it created, and never one that was there.
func Start(ctx context.Context, opts Options) (*Cluster, error) {
	started, err := cluster.Start(ctx, opts.convert())
	return convertCluster(started), err
}

// Diff returns the cluster as it is, with the changes that [Start] would make. It changes nothing.
func Diff(ctx context.Context, opts Options) (*Cluster, error) {
	found, err := cluster.Diff(ctx, opts.convert())
	return convertCluster(found), err
}

// Status looks at the cluster and changes nothing. A cluster that is absent,
// stopped or unwell is no error: the result says so.
func Status(ctx context.Context, opts Options) (*Cluster, error) {
	status, err := cluster.StatusWithProject(ctx, opts.convert())
	return convertCluster(status), err
}

// Stop stops the cluster's nodes. [Start] brings them back with all their data.
func Stop(ctx context.Context, opts Options) error { return cluster.Stop(ctx, opts.convert()) }

// Delete removes the cluster with its volumes and its context, and succeeds if
// there is none. With [Options.Context] it leaves the cluster, deprovisions
// every instance in it, and removes the components.
func Delete(ctx context.Context, opts Options) error { return cluster.Delete(ctx, opts.convert()) }

// Manifests returns, as YAML, the kind configuration and the objects with which [Start] would
// make a new cluster. It needs no engine. The image's tag and the certificates are placeholders.
func Manifests(opts Options) ([]byte, error) { return cluster.Manifests(opts.convert()) }
