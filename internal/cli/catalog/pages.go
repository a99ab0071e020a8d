package catalog

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/output"
)

func (p *page) class(class services.Class) {
	p.entry(class.Entry)
	p.field("Documentation", class.DocumentationURL)
	p.field("Images", strings.Join(class.Images, ", "))
	p.list("Cannot run", class.Problems)
	p.table("Plans", []string{"NAME", "FREE", "DESCRIPTION"}, output.Rows(class.Plans, planRow))

	differ := slices.ContainsFunc(class.Plans, func(plan services.Plan) bool {
		return !reflect.DeepEqual(plan.Parameters, class.Plans[0].Parameters)
	})
	for _, plan := range class.Plans {
		if !differ {
			p.schema("Parameters", plan.Parameters)
			break
		}
		p.schema("Parameters of plan "+plan.Name, plan.Parameters)
	}
	p.defaults(class.Defaults)
}

func (p *page) plan(plan services.Plan) {
	p.entry(plan.Entry)
	p.field("Class", plan.Class)
	p.field("Free", yesNo(plan.Free))
	p.schema("Parameters", plan.Parameters)
	p.schema("Parameters of a binding", plan.BindParameters)
	p.defaults(plan.Defaults)
}

func planRow(plan services.Plan) []string {
	description := plan.Description
	switch {
	case plan.Removed:
		description = "(removed) " + description
	case plan.Default:
		description = "(default) " + description
	}
	return []string{plan.Name, yesNo(plan.Free), brief(description)}
}

func (p *page) entry(entry services.Entry) {
	p.field("Name", entry.Name)
	p.field("Title", entry.DisplayName)
	p.field("Description", entry.Description)
	p.field("Broker", entry.Broker)
	p.field("Namespace", entry.Namespace)
	p.field("Traits", strings.Join(entry.Traits, ", "))
	p.field("Bindable", yesNo(entry.Bindable))
	if entry.Default {
		p.field("Default", "yes")
	}
	if entry.UserDefined {
		p.field("User-defined", "yes")
	}
}

func (p *page) schema(title string, parameters []services.Parameter) {
	p.table(title, []string{"NAME", "TYPE", "DEFAULT", "DESCRIPTION"}, output.Rows(parameters, func(parameter services.Parameter) []string {
		kind, value := cmp.Or(parameter.Type, "any"), "-"
		if len(parameter.Choices) > 0 {
			choices := make([]string, len(parameter.Choices))
			for i, choice := range parameter.Choices {
				choices[i] = services.Text(choice)
			}
			kind = strings.Join(choices, "|")
		}
		switch {
		case parameter.Required:
			value = "(required)"
		case parameter.Generated:
			value = "(generated)"
		case parameter.Default != nil:
			value = cmp.Or(services.Text(parameter.Default), value)
		}
		return []string{parameter.Name, kind, value, cmp.Or(parameter.Description, parameter.Title)}
	}))
}

func (p *page) defaults(defaults services.Defaults) {
	p.table("Default parameters", nil, pairs(defaults.Parameters))
	p.table("Default parameters of a binding", nil, pairs(defaults.BindParameters))
	p.table("Default Secret transforms", nil, output.Rows(defaults.SecretTransforms, func(t v1beta1.SecretTransform) []string {
		return []string{transformText(t)}
	}))
}

func (p *page) instance(instance services.InstanceDetail) {
	p.field("Name", instance.Name)
	p.field("Namespace", instance.Namespace)
	p.field("Class", instance.Class)
	p.field("Plan", instance.Plan)
	p.field("Broker", instance.Broker)
	p.status(instance.Status)
	p.health(instance.Instance)
	p.field("Dashboard", instance.DashboardURL)
	p.field("Age", age(instance.Created))
	p.parameters(instance.Parameters, instance.ParametersFrom)
	p.table("Bindings", []string{"NAME", "SECRET", "STATUS"}, output.Rows(instance.Bindings, func(b services.Binding) []string {
		return []string{b.Name, b.Secret, statusCell(b.Status)}
	}))
	p.events(instance.Events)
}

func (p *page) health(instance services.Instance) {
	p.field("Health", string(instance.Health.State))
	p.field("Cause", instance.Health.Message)
	if t := instance.Template; t != nil && t.Changed {
		p.field("Template", t.Namespace+"/"+t.Name+" (edited since the last update)")
	} else if t != nil {
		p.field("Template", t.Namespace+"/"+t.Name)
	}
	if instance.Health.Repairable || instance.Template != nil && instance.Template.Changed {
		p.field("Next step", "tsbup update "+instance.Name+" -n "+instance.Namespace)
	}
}

func (p *page) binding(binding services.BindingDetail) {
	p.field("Name", binding.Name)
	p.field("Namespace", binding.Namespace)
	p.field("Instance", binding.Instance)
	p.field("Secret", binding.Secret)
	p.status(binding.Status)
	p.field("Age", age(binding.Created))
	p.parameters(binding.Parameters, binding.ParametersFrom)
	p.table("Credentials", nil, pairs(binding.Credentials))
	p.events(binding.Events)
}

func (p *page) broker(broker services.BrokerDetail) {
	p.field("Name", broker.Name)
	p.field("Scope", scopeText(broker.Namespace))
	p.field("URL", broker.URL)
	p.status(broker.Status)
	if broker.Synced != nil {
		p.field("Synced", age(*broker.Synced)+" ago")
	}
	p.field("Age", age(broker.Created))
	p.list("Classes", broker.Classes)
	p.events(broker.Events)
}
