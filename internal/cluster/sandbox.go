package cluster

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/connect"
	"github.com/tsbup/tsbup/internal/failure"
)

// Sandbox is a throw-away cluster, for "tsbup run" and bootstrap.Sandbox, which documents its fields.
type Sandbox struct {
	Options Options
	Cluster *Cluster
	Env     map[string]string

	dir        string
	state      *startState
	connection *connect.Connection
}

// Start makes the cluster and connects to its services. Even if it fails, what
// it made stays for inspection until [Sandbox.Close].
func (s *Sandbox) Start(ctx context.Context) error {
	if s.Options.Context != "" {
		return failure.Usagef("a throw-away cluster is always a new one, so it cannot be that of context %s", s.Options.Context)
	}
	if s.dir != "" {
		return errors.New("the sandbox has already been started")
	}
	env, err := config.Resolve(s.Options.File, s.Options.Settings)
	if err != nil {
		return err
	}
	if s.dir, err = os.MkdirTemp("", "tsbup-run-"); err != nil {
		return err
	}
	s.Options.Name = cmp.Or(config.ClusterName(env.Name), config.DefaultName) + "-" + rand.String(6)
	s.Options.Kubeconfig = filepath.Join(s.dir, "kubeconfig")
	s.Options.Namespace = cmp.Or(env.Namespace, "default")
	s.Options.Ephemeral, s.Options.Retain, s.Options.KeepContext = cmp.Or(s.Options.Ephemeral, new(true)), true, true
	s.state = &startState{anyPort: true}
	s.Cluster, err = s.state.start(ctx, s.Options)
	if err := cmp.Or(err, s.useContext()); err != nil { // A cluster that failed is looked at with kubectl, too.
		return err
	}

	s.connection, err = connect.Open(ctx, connect.Options{
		Config: s.Cluster.Config, Namespace: s.Options.Namespace, Project: env,
		Warn: s.state.runner.Reporter("forward").Warning,
	})
	if err != nil {
		return err
	}
	s.Env = s.connection.Variables
	s.Env["KUBECONFIG"], s.Env["TSBUP_NAME"], s.Env["TSBUP_NAMESPACE"] = s.Options.Kubeconfig, s.Options.Name, s.Options.Namespace
	return nil
}

// useContext points the private kubeconfig at the cluster, and at the services' namespace.
func (s *Sandbox) useContext() error {
	config, err := clientcmd.LoadFromFile(s.Options.Kubeconfig)
	if err != nil {
		return err
	}
	for name, entry := range config.Contexts { // It has only the one.
		config.CurrentContext, entry.Namespace = name, s.Options.Namespace
	}
	return clientcmd.WriteToFile(*config, s.Options.Kubeconfig)
}

// Close deletes the cluster. It takes no context, since it has to work after an interruption.
func (s *Sandbox) Close() error {
	if s.dir == "" {
		return nil
	}
	if s.connection != nil {
		s.connection.Close()
	}
	err := errors.Join(s.state.endCreation(), Delete(context.Background(), Options{Settings: config.Settings{Name: s.Options.Name}, Kubeconfig: s.Options.Kubeconfig, OnEvent: s.Options.OnEvent}))
	err = errors.Join(failure.Hint(err, "try again with: tsbup delete --name %s", s.Options.Name), os.RemoveAll(s.dir))
	s.dir, s.connection = "", nil
	return err
}
