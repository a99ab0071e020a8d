package registry

import (
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

func brokerRules() rules {
	return rulesFor[v1beta1.Broker]{
		create: func(_ caller, broker v1beta1.Broker) {
			controllerutil.AddFinalizer(broker, v1beta1.Finalizer)
			keep(&broker.BrokerSpec().RelistBehavior, v1beta1.RelistBehaviorDuration)
		},
		update: func(c caller, broker, old v1beta1.Broker) {
			keep(&broker.BrokerSpec().RelistBehavior, v1beta1.RelistBehaviorDuration)
			broker.BrokerSpec().RelistRequests = max(broker.BrokerSpec().RelistRequests, old.BrokerSpec().RelistRequests)
			if c.mayDropFields {
				keep(&broker.BrokerSpec().UpdateParameters, old.BrokerSpec().UpdateParameters)
			}
		},
		summarize: func(broker v1beta1.Broker) {
			status := broker.BrokerStatus()
			status.LastConditionState = v1beta1.LastConditionState(status.Conditions)
			status.ObservedGeneration = readyGeneration(status.Conditions)
		},
		columns: []column[v1beta1.Broker]{
			{"URL", func(b v1beta1.Broker) string { return b.BrokerSpec().URL }},
			{"Status", func(b v1beta1.Broker) string { return b.BrokerStatus().LastConditionState }},
		},
	}.untyped()
}
