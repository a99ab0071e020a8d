package registry

import "github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"

func classRules() rules {
	return entryRules(func(class, old v1beta1.Class) {
		keep(&class.ClassSpec().InstancesRetrievable, old.ClassSpec().InstancesRetrievable)
		keep(&class.ClassSpec().AllowContextUpdates, old.ClassSpec().AllowContextUpdates)
	})
}

func planRules() rules {
	return entryRules(func(plan, old v1beta1.Plan) {
		keep(&plan.PlanSpec().PlanUpdatable, old.PlanSpec().PlanUpdatable)
		keep(&plan.PlanSpec().MaximumPollingDuration, old.PlanSpec().MaximumPollingDuration)
		keep(&plan.PlanSpec().MaintenanceInfo, old.PlanSpec().MaintenanceInfo)
	}, column[v1beta1.Plan]{"Class", v1beta1.Plan.ClassName})
}

// entryRules are the rules of classes and plans. keepExtensions restores the
// kind's own fields that a client may not know.
func entryRules[T v1beta1.CatalogEntry](keepExtensions func(entry, old T), columns ...column[T]) rules {
	return rulesFor[T]{
		create: func(_ caller, entry T) {
			defaultTransforms(entry.EntrySpec().DefaultSecretTransforms, entry.GetNamespace())
		},
		update: func(c caller, entry, old T) {
			spec := entry.EntrySpec()
			if c.mayDropFields {
				keep(&spec.DefaultBindParameters, old.EntrySpec().DefaultBindParameters)
				if spec.DefaultSecretTransforms == nil {
					spec.DefaultSecretTransforms = old.EntrySpec().DefaultSecretTransforms
				}
				keepExtensions(entry, old)
			}
			defaultTransforms(spec.DefaultSecretTransforms, entry.GetNamespace())
		},
		summarize: func(entry T) { entry.EntryStatus().ObservedGeneration = entry.GetGeneration() },
		columns: append([]column[T]{
			{"External-Name", func(entry T) string { return entry.EntrySpec().ExternalName }},
			{"Broker", T.BrokerName},
		}, columns...),
	}.untyped()
}
