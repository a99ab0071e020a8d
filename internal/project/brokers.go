package project

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

// liveBroker is one that the cluster has.
type liveBroker struct {
	mark mark
	// differences name what the project file has otherwise.
	differences []string
}

type brokerPlan struct {
	changes []Change
	// held is for another checkout's, which is left as it is.
	held bool
	// own has it marked as the project's.
	own bool
}

func (o *observer) observeBrokers(ctx context.Context, want *wanted, have *observed) error {
	if want.file == "" && len(want.brokers) == 0 {
		return nil
	}
	var list v1beta1.ClusterServiceBrokerList
	if err := o.kube.List(ctx, &list); err != nil && !meta.IsNoMatchError(err) { // The catalog may be disabled.
		return services.Explain(fmt.Errorf("list brokers: %w", err))
	}
	have.brokers = map[string]liveBroker{}
	for _, broker := range list.Items {
		live := liveBroker{mark: markOf(&broker)}
		if wanted, ok := want.brokers[broker.Name]; ok {
			// Its step reports what is wrong with a registration.
			if registration, err := o.registration(ctx, broker.Name, wanted); err == nil {
				live.differences = o.catalog.CompareBroker(registration, &broker)
			}
		}
		have.brokers[broker.Name] = live
	}
	return nil
}

func (o *observer) registration(ctx context.Context, name string, broker config.Broker) (services.Registration, error) {
	registration := services.Registration{
		Name: name, BasicSecret: broker.BasicSecret, BearerSecret: broker.BearerSecret, ChangedParametersOnly: broker.UpdateParameters == "changed",
	}
	var err error
	if registration.URL, err = o.fromCluster(ctx, broker.URL); err != nil {
		return registration, fmt.Errorf("register broker %s: %w", name, err)
	}
	if broker.CA != "" {
		var file yamlfile.File
		file, err = yamlfile.Open(broker.CA, nil)
		registration.CABundle = []byte(file.Text)
	}
	return registration, err
}

func (p *planner) planBrokers() {
	p.brokers = map[string]brokerPlan{}
	for _, name := range sortedKeys(p.want.brokers) {
		live, exists := p.have.brokers[name]
		owner := p.owners.of(live.mark)
		plan := brokerPlan{held: owner == otherCheckout, own: owner.canAdopt(live.mark)}
		switch {
		case !exists:
			plan.changes = []Change{{Action: Created, Kind: kindBroker, Name: name}}
		case len(live.differences) == 0:
		case plan.held:
			p.warnf("broker %s is registered by %s, and keeps its %s", name, live.mark.file, enumerate(live.differences))
		default:
			plan.changes = []Change{{Action: Updated, Kind: kindBroker, Name: name, Detail: enumerate(live.differences)}}
		}
		p.brokers[name] = plan
	}
}

func (a *applier) brokerSteps() []step {
	var work []step
	for _, name := range sortedKeys(a.env.Brokers) {
		work = append(work, step{"broker " + name, true, func(ctx context.Context, r steps.Reporter) error {
			return services.Explain(a.ensureBroker(ctx, name, a.plan.brokers[name], r))
		}})
	}
	return work
}

func (a *applier) ensureBroker(ctx context.Context, name string, plan brokerPlan, r steps.Reporter) error {
	if plan.held {
		return nil
	}
	registration, err := a.registration(ctx, name, a.env.Brokers[name])
	if err != nil {
		return err
	}
	if plan.own {
		own := ownMark(a.want.file)
		registration.Labels, registration.Annotations = own.labels(), own.annotations()
	}
	defer a.showCrashes(ctx, r)()
	changed, err := a.reportingTo(r).EnsureBroker(ctx, registration)
	if changed {
		a.did(plan.changes...)
	}
	return err
}
