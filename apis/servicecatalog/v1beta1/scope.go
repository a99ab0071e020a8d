package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Broker is a [ClusterServiceBroker] or a [ServiceBroker].
// +kubebuilder:object:generate=false
type Broker interface {
	metav1.Object
	runtime.Object
	BrokerSpec() *CommonServiceBrokerSpec
	BrokerStatus() *ServiceBrokerStatus
	// AuthSecrets returns the Secrets for basic and for bearer authentication, each nil if unset.
	AuthSecrets() (basic, bearer *ObjectReference)
}

// CatalogEntry is a [Class] or a [Plan].
// +kubebuilder:object:generate=false
type CatalogEntry interface {
	metav1.Object
	runtime.Object
	EntrySpec() *CatalogEntrySpec
	EntryStatus() *CatalogEntryStatus
	BrokerName() string
	SetBrokerName(name string)
}

// Class is a [ClusterServiceClass] or a [ServiceClass].
// +kubebuilder:object:generate=false
type Class interface {
	CatalogEntry
	ClassSpec() *CommonServiceClassSpec
}

// Plan is a [ClusterServicePlan] or a [ServicePlan].
// +kubebuilder:object:generate=false
type Plan interface {
	CatalogEntry
	PlanSpec() *CommonServicePlanSpec
	// ClassName is the object name of the plan's class.
	ClassName() string
	SetClassName(name string)
}

// NewBroker returns a ServiceBroker in namespace, or a ClusterServiceBroker if that is empty.
func NewBroker(namespace, name string) Broker {
	if namespace == "" {
		return &ClusterServiceBroker{ObjectMeta: metav1.ObjectMeta{Name: name}}
	}
	return &ServiceBroker{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}

// NewClass returns a ServiceClass in namespace, or a ClusterServiceClass if that is empty.
func NewClass(namespace, name string) Class {
	if namespace == "" {
		return &ClusterServiceClass{ObjectMeta: metav1.ObjectMeta{Name: name}}
	}
	return &ServiceClass{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}

// NewPlan returns a ServicePlan in namespace, or a ClusterServicePlan if that is empty.
func NewPlan(namespace, name string) Plan {
	if namespace == "" {
		return &ClusterServicePlan{ObjectMeta: metav1.ObjectMeta{Name: name}}
	}
	return &ServicePlan{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}
