package services

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/failure"
)

// CreateClass makes a user-defined copy of a class, with settings of its own. It
// offers the original's plans until [Client.CreatePlan] gives it one.
func (c *Client) CreateClass(ctx context.Context, name, from string, settings Settings) (Class, error) {
	if err := checkName("class", name); err != nil {
		return Class{}, err
	}
	original, err := c.findClass(ctx, from)
	if err != nil {
		return Class{}, err
	}
	if _, err := lookup.Class(ctx, c.Kube, c.asking(byName(original.GetNamespace(), name, ""))); err == nil {
		return Class{}, failure.Hint(fmt.Errorf("class %s %w", name, ErrExists), "change it with: tsbup class set %s", name)
	}
	class := v1beta1.NewClass(original.GetNamespace(), name)
	*class.ClassSpec() = *original.ClassSpec().DeepCopy()
	plans, err := lookup.PlansOf(ctx, c.Kube, class)
	if err == nil {
		err = c.createCopy(ctx, class, original, name, plans, settings)
	}
	return c.classView(name, class, plans), err
}

// CreatePlan gives a class a user-defined copy of a plan, with settings of its
// own. The original is the class's, or that of the class that it is a copy of.
func (c *Client) CreatePlan(ctx context.Context, className, name, from string, settings Settings) (Plan, error) {
	if err := checkName("plan", name); err != nil {
		return Plan{}, err
	}
	className, o, err := c.planToCopy(ctx, className, from)
	if err != nil {
		return Plan{}, err
	}
	plans, err := lookup.PlansOf(ctx, c.Kube, o.class)
	if err != nil {
		return Plan{}, err
	}
	if slices.ContainsFunc(plans, func(plan v1beta1.Plan) bool {
		return plan.ClassName() == o.class.GetName() && plan.EntrySpec().ExternalName == name
	}) {
		return Plan{}, failure.Hint(fmt.Errorf("plan %s of class %s %w", name, className, ErrExists), "change it with: tsbup plan set %s --class %s", name, className)
	}
	plan := v1beta1.NewPlan(o.class.GetNamespace(), lookup.ObjectName(o.class.GetName()+"."+name))
	*plan.PlanSpec() = *o.plan.PlanSpec().DeepCopy()
	plan.SetClassName(o.class.GetName())
	if err := c.createCopy(ctx, plan, o.plan, name, []v1beta1.Plan{plan}, settings); err != nil {
		return Plan{}, err
	}
	created := offer{o.class, plan}
	if len(plans) == 1 && plans[0].ClassName() == o.class.GetName() && !isDefault(plan) {
		// Orders that name no plan got this one, and should not now be refused.
		err = c.set(ctx, plans[0], nil, Settings{Default: new(true)})
	} else {
		err = c.keepOneDefault(ctx, created)
	}
	return c.planView(className, created), err
}

func (c *Client) planToCopy(ctx context.Context, className, name string) (string, offer, error) {
	className, o, err := c.findPlan(ctx, className, name)
	if err == nil || o.class == nil || lookup.Managed(o.class) {
		return className, o, err
	}
	original := v1beta1.NewClass(o.class.GetNamespace(), lookup.ObjectName(o.class.EntrySpec().ExternalID))
	if c.Kube.Get(ctx, client.ObjectKeyFromObject(original), original) != nil {
		return className, o, err
	}
	o.plan, err = c.planOf(ctx, original, byName(original.GetNamespace(), "", name))
	return className, o, err
}

// createCopy stores entry, which has original's spec, under a name of its own.
func (c *Client) createCopy(ctx context.Context, entry, original v1beta1.CatalogEntry, name string, plans []v1beta1.Plan, settings Settings) error {
	entry.EntrySpec().ExternalName = name
	entry.SetBrokerName(original.BrokerName())
	if err := settings.applyTo(entry, plans); err != nil {
		return err
	}
	switch err := c.Kube.Create(ctx, entry); {
	case apierrors.IsAlreadyExists(err):
		return fmt.Errorf("%s %w", name, ErrExists)
	case err != nil:
		return fmt.Errorf("create %s: %w", name, err)
	}
	return nil
}
