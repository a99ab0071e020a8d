package project

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/steps"
)

// ownerLabel marks what a project file made. Nothing without it is ever pruned.
const ownerLabel = "tsbup.dev/project"

// ownerLabels tell apart, by their folders' names, projects that share a cluster.
func (a *applier) ownerLabels() client.MatchingLabels {
	return client.MatchingLabels{ownerLabel: config.ClusterName(filepath.Base(filepath.Dir(a.env.Path)))}
}

// adopt marks as the project's an object that was there before the file named it.
func (a *applier) adopt(ctx context.Context, obj client.Object) error {
	if labels.SelectorFromSet(labels.Set(a.ownerLabels())).Matches(labels.Set(obj.GetLabels())) {
		return nil
	}
	patch := client.MergeFrom(obj.DeepCopyObject().(client.Object))
	obj.SetLabels(labels.Merge(obj.GetLabels(), labels.Set(a.ownerLabels())))
	return a.kube.Patch(ctx, obj, patch)
}

// prune removes the services and brokers that have left the file, or without Prune only names them.
func (a *applier) prune(ctx context.Context, r steps.Reporter) error {
	if a.env.Path == "" {
		r.Warning("there is no " + config.FileName + " here, so nothing is pruned")
		return nil
	}
	catalog := a.reportingTo(r)
	instances, brokers, err := a.leftovers(ctx)
	if meta.IsNoMatchError(err) {
		return nil // The catalog is disabled.
	}
	if err != nil {
		return services.Explain(err)
	}
	if !a.Prune {
		for what, names := range map[string][]string{"service": instances, "broker": brokers} {
			if len(names) > 0 {
				r.Warning(fmt.Sprintf("%s no longer has %s %s; to remove that, with its data: tsbup start --prune",
					filepath.Base(a.env.Path), what, strings.Join(names, ", ")))
			}
		}
		return nil
	}

	for _, name := range instances {
		r.Progress("deprovisioning " + name)
		if err := catalog.Deprovision(ctx, name, services.Removal{Unbind: true}); err != nil {
			return err
		}
	}
	for _, name := range brokers {
		r.Progress("deregistering broker " + name)
		if err := catalog.Deregister(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (a *applier) leftovers(ctx context.Context) (instances, brokers []string, err error) {
	ownInstances, err := a.catalog.Instances(ctx, a.ownerLabels())
	if err != nil {
		return nil, nil, err
	}
	wanted := a.env.AllServices()
	for _, instance := range ownInstances {
		if _, ok := wanted[instance.Name]; !ok {
			instances = append(instances, instance.Name)
		}
	}
	ownBrokers, err := a.catalog.In("").Brokers(ctx, a.ownerLabels())
	for _, broker := range ownBrokers {
		if _, ok := a.env.Brokers[broker.Name]; !ok {
			brokers = append(brokers, broker.Name)
		}
	}
	return instances, brokers, err
}
