package bootstrap

import (
	"context"

	"github.com/tsbup/tsbup/internal/cluster"
)

// Sandbox is a cluster for one run of tests: "tsbup run" for Go programs. It has
// a name and a kubeconfig of its own, so any number can exist at once, and its
// bound services can be reached from this process.
type Sandbox struct {
	// Options describe the cluster. Start adds a random suffix to Name, and sets
	// Kubeconfig, KeepContext, Ephemeral and Retain.
	Options Options

	// Cluster is set by Start.
	Cluster *Cluster
	// Env is set by Start to the variables that "tsbup run" gives its command:
	// KUBECONFIG, TSBUP_NAME, and the credentials, such as POSTGRESQL_URI.
	Env map[string]string

	sandbox cluster.Sandbox
}

// Start makes the cluster and connects to its services. Even if it fails, what
// it made stays for inspection until [Sandbox.Close].
func (s *Sandbox) Start(ctx context.Context) error {
	s.sandbox.Options = s.Options.convert()
	err := s.sandbox.Start(ctx)
	chosen, o := s.sandbox.Options, &s.Options
	o.Name, o.Namespace, o.Kubeconfig = chosen.Name, chosen.Namespace, chosen.Kubeconfig
	o.Ephemeral, o.Retain, o.KeepContext = chosen.IsEphemeral(), chosen.Retain, chosen.KeepContext
	s.Cluster, s.Env = convertCluster(s.sandbox.Cluster), s.sandbox.Env
	return err
}

// Close deletes the cluster. It takes no context, since it has to work after an interruption.
func (s *Sandbox) Close() error { return s.sandbox.Close() }
