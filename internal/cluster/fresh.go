package cluster

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/tsbup/tsbup/internal/data"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/project"
)

// Fresh makes a copy of each service of a running cluster, and returns the variables that lead to them.
func Fresh(ctx context.Context, opts Options, warn func(string)) (variables map[string]string, remove func(), err error) {
	t, err := newTarget(opts)
	if err != nil {
		return nil, nil, err
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = opts.Kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: t.contextName()})
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, nil, failure.Hint(fmt.Errorf("find the cluster: %w", err), "create it with: tsbup start")
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, nil, err
	}
	client, err := project.OpenData(ctx, data.Options{Config: kube.Tune(config), Namespace: cmp.Or(t.env.Namespace, namespace), Project: t.env, Warn: warn})
	if err != nil {
		return nil, nil, err
	}
	connection, removeCopies, err := client.Fresh(ctx)
	if err != nil {
		return nil, nil, err
	}
	return connection.Variables, func() {
		connection.Close()
		removeCopies()
	}, nil
}
