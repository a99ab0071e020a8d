package v1beta1

// Finalizer holds a broker, instance or binding until the controller has cleaned up after it.
const Finalizer = "kubernetes-incubator/service-catalog"

// With the value "true", these annotations mark the class or plan to take when several would do.
const (
	AnnotationDefaultClass = GroupName + "/is-default-class"
	AnnotationDefaultPlan  = GroupName + "/is-default-plan"
)

// The fields that a field selector may name, on the kinds that have them.
const (
	FieldExternalName             = "spec.externalName"
	FieldExternalID               = "spec.externalID"
	FieldClusterServiceBrokerName = "spec.clusterServiceBrokerName"
	FieldServiceBrokerName        = "spec.serviceBrokerName"
	FieldClusterServiceClassRef   = "spec.clusterServiceClassRef.name"
	FieldServiceClassRef          = "spec.serviceClassRef.name"
	FieldClusterServicePlanRef    = "spec.clusterServicePlanRef.name"
	FieldServicePlanRef           = "spec.servicePlanRef.name"
)

// The prefixes of the labels that the API server maintains.
const (
	// FieldLabelPrefix and a field's name make the key of a label whose value
	// is the hexadecimal SHA-224 of the field's.
	FieldLabelPrefix = GroupName + "/"
	// TagLabelPrefix and one of a class's tags make the key of a label whose value is "true".
	TagLabelPrefix = "tags." + GroupName + "/"
)
