package project

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/template/library"
)

// removal is a leftover to remove. Object is nil for a service or a broker.
type removal struct {
	Change
	object *unstructured.Unstructured
}

// holdsData reports whether deleting an object would take data, or other objects, with it.
func holdsData(r ref) bool {
	return r.is("PersistentVolumeClaim", "PersistentVolume", "Namespace", "CustomResourceDefinition.apiextensions.k8s.io", "ServiceInstance.servicecatalog.k8s.io")
}

// planLeftovers removes what has left the file, or only names it.
func (p *planner) planLeftovers() {
	if p.want.file == "" {
		if p.want.prune {
			p.warnf("there is no %s here, so nothing is pruned", config.FileName)
		}
		return
	}
	var objects, charts, templates, kept []removal
	for _, r := range p.planInventory() {
		switch leftover := (removal{p.change(Removed, r, ""), p.have.recorded[r]}); {
		case r.isTemplate():
			leftover.Kind, leftover.Namespace = kindTemplate, ""
			templates = append(templates, leftover)
		case r.isChart():
			charts = append(charts, leftover)
		case holdsData(r), p.have.claimOwners[leftover.object.GetUID()]:
			kept = append(kept, leftover)
		default:
			objects = append(objects, leftover)
		}
	}
	var instances, brokers []removal
	ours := func(m mark) bool { return p.owners.of(m) == thisCheckout || p.owners.of(m) == formerSelf }
	for _, name := range sortedKeys(p.have.services) {
		mark := p.have.services[name].mark
		switch _, wanted := p.want.services[name]; {
		case wanted:
		case p.owners.of(mark) == thisCheckout, p.owners.inherits(mark):
			instances = append(instances, removal{Change: Change{Action: Removed, Kind: kindService, Name: name}})
		case p.owners.of(mark) == formerSelf:
			p.warnf("service %s belongs to %s, which has moved or is gone; to remove it, with its data: tsbup deprovision %s --unbind", name, mark.file, name)
		}
	}
	for _, name := range sortedKeys(p.have.brokers) {
		switch _, wanted := p.want.brokers[name]; {
		case wanted:
		case ours(p.have.brokers[name].mark):
			brokers = append(brokers, removal{Change: Change{Action: Removed, Kind: kindBroker, Name: name}})
		case p.want.prune && p.owners.of(p.have.brokers[name].mark) == otherCheckout && p.have.brokers[name].mark.folder == p.owners.own.folder:
			p.warnf("broker %s is registered by %s, and stays", name, p.have.brokers[name].mark.file)
		}
	}

	const prune, pruneAll = "to remove that, with its data: tsbup start --prune", "to remove that: tsbup start --prune-all"
	for _, group := range []struct {
		leftovers []removal
		remove    bool
		advice    string
	}{
		{instances, p.want.prune, prune},
		{brokers, p.want.prune, prune},
		// The manifests may have the broker that the services need in order to go.
		{objects, p.want.pruneAll, pruneAll},
		{charts, p.want.pruneAll, pruneAll},
		{templates, p.want.pruneAll, pruneAll},
		{kept, false, "that may hold data, so it stays until you delete it with kubectl"},
	} {
		if group.remove {
			p.removals = append(p.removals, group.leftovers...)
			continue
		}
		var names []string
		for _, leftover := range group.leftovers {
			names = append(names, strings.TrimPrefix(leftover.String(), string(Removed)+" "))
		}
		if len(names) > 0 {
			p.warnf("%s no longer has %s; %s", filepath.Base(p.want.file), strings.Join(names, ", "), group.advice)
		}
	}
}

// planInventory brings the inventory up to date, and returns the leftovers in it that this start may act on.
func (p *planner) planInventory() []ref {
	next := inventory{File: p.want.file, Namespace: p.want.namespace}
	for _, m := range p.want.objects {
		next.Objects = append(next.Objects, refOf(m.Unstructured))
	}
	for _, c := range p.want.charts {
		next.Objects = append(next.Objects, c.ref)
	}
	for _, t := range p.want.templates {
		if t.inFile {
			next.Objects = append(next.Objects, templateRef(p.have.templates[t.name].Namespace, t.name))
		}
	}

	var own []inventory
	shared := map[ref]bool{}
	for _, i := range p.have.inventories {
		if p.owners.wrote(i, p.want.namespace) {
			own = append(own, i)
		} else if p.have.files[i.File] != gone {
			for _, r := range i.Objects {
				shared[r] = true
			}
		}
	}
	var leftovers []ref
	for _, i := range own {
		for _, r := range i.all() {
			switch live := p.have.recorded[r]; {
			case slices.Contains(next.Objects, r):
			case p.want.skipManifests && !r.isTemplate() && slices.Contains(i.Objects, r),
				r.isTemplate() && slices.Contains(p.want.templates, wantedTemplate{r.Name, false}):
				next.Objects = append(next.Objects, r)
			case live == nil || live.GetDeletionTimestamp() != nil || shared[r]:
			case r.isTemplate() || r.isChart() || appliedByProject(live): // Or else it only has the name.
				next.Leftovers = append(next.Leftovers, r)
				if r.isTemplate() || !p.want.skipManifests {
					leftovers = append(leftovers, r)
				}
			}
		}
	}
	next.Objects, next.Leftovers = sortRefs(next.Objects), sortRefs(next.Leftovers)

	update, stored := &inventoryUpdate{current: next}, inventory{}
	for _, i := range own {
		if i.File == next.File {
			stored = i
		} else {
			update.former = append(update.former, i)
		}
	}
	if len(update.former) > 0 || !slices.Equal(stored.Objects, next.Objects) || !slices.Equal(stored.Leftovers, next.Leftovers) {
		p.inventory = update
	}
	return sortRefs(leftovers)
}

func sortRefs(refs []ref) []ref {
	slices.SortFunc(refs, compareRefs)
	return slices.Compact(refs)
}

func (a *applier) prune(ctx context.Context, r steps.Reporter) error {
	for _, leftover := range a.plan.removals {
		r.Progress(fmt.Sprintf("removing %s %s", leftover.Kind, leftover.Name))
		if err := a.remove(ctx, leftover, r); err != nil {
			return err
		}
		a.did(leftover.Change)
	}
	return nil
}

// remove succeeds if the leftover has gone since the plan, as one does that an earlier start was removing when it was killed.
func (a *applier) remove(ctx context.Context, leftover removal, r steps.Reporter) error {
	catalog := a.reportingTo(r)
	switch leftover.Kind {
	case kindService:
		if err := catalog.Deprovision(ctx, leftover.Name, services.Removal{Unbind: true}); failure.IgnoreNotFound(err) != nil {
			return err
		}
		return RemoveContainerClass(ctx, a.kube, a.Namespace, leftover.Name, a.have.services[leftover.Name].Class)
	case kindBroker:
		catalog.Scope = services.ClusterScope // The namespace may have one of that name.
		return failure.IgnoreNotFound(catalog.Deregister(ctx, leftover.Name))
	case kindChart:
		return a.removeChart(ctx, leftover, r)
	case kindTemplate:
		return failure.IgnoreNotFound(library.Remove(ctx, a.kube, leftover.object.GetNamespace(), leftover.Name))
	}
	if err := a.deleteObject(ctx, leftover.object); err != nil {
		return fmt.Errorf("remove %s: %w", refOf(leftover.object), err)
	}
	return nil
}
