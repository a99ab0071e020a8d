package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupName is the API group of the Service Catalog.
const GroupName = "servicecatalog.k8s.io"

// GroupVersion is the group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: GroupName, Version: "v1beta1"}

// AddToScheme adds this package's kinds to scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&ClusterServiceBroker{}, &ClusterServiceBrokerList{},
		&ServiceBroker{}, &ServiceBrokerList{},
		&ClusterServiceClass{}, &ClusterServiceClassList{},
		&ServiceClass{}, &ServiceClassList{},
		&ClusterServicePlan{}, &ClusterServicePlanList{},
		&ServicePlan{}, &ServicePlanList{},
		&ServiceInstance{}, &ServiceInstanceList{},
		&ServiceBinding{}, &ServiceBindingList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
