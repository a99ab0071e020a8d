package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The types of condition. Their order in a status matters: see [LastConditionState].
const (
	ConditionReady            = "Ready"
	ConditionFailed           = "Failed"
	ConditionOrphanMitigation = "OrphanMitigation"
	// ConditionStalled repeats ConditionFailed under the name that kstatus reads. The API server sets it.
	ConditionStalled = "Stalled"
)

// LastConditionState is the one word that sums up an object: the type of its
// last condition if that is true, and otherwise its reason.
func LastConditionState(conditions []metav1.Condition) string {
	if len(conditions) == 0 {
		return ""
	}
	last := conditions[len(conditions)-1]
	if last.Status == metav1.ConditionTrue {
		return last.Type
	}
	return last.Reason
}

// The reasons of a broker's conditions.
const (
	ReasonFetchedCatalog                     = "FetchedCatalog"
	ReasonErrorFetchingCatalog               = "ErrorFetchingCatalog"
	ReasonErrorSyncingCatalog                = "ErrorSyncingCatalog"
	ReasonErrorGettingAuthCredentials        = "ErrorGettingAuthCredentials"
	ReasonDeletionBlockedByExistingInstances = "DeletionBlockedByExistingInstances"
)

// The reasons of an instance's conditions.
const (
	ReasonProvisionedSuccessfully                 = "ProvisionedSuccessfully"
	ReasonInstanceUpdatedSuccessfully             = "InstanceUpdatedSuccessfully"
	ReasonDeprovisionedSuccessfully               = "DeprovisionedSuccessfully"
	ReasonOrphanMitigationSuccessful              = "OrphanMitigationSuccessful"
	ReasonProvisionRequestInFlight                = "ProvisionRequestInFlight"
	ReasonUpdateInstanceRequestInFlight           = "UpdateInstanceRequestInFlight"
	ReasonDeprovisionRequestInFlight              = "DeprovisionRequestInFlight"
	ReasonProvisioning                            = "Provisioning"
	ReasonUpdatingInstance                        = "UpdatingInstance"
	ReasonDeprovisioning                          = "Deprovisioning"
	ReasonStartingInstanceOrphanMitigation        = "StartingInstanceOrphanMitigation"
	ReasonServiceBindingsDeletion                 = "ServiceBindingsDeletion"
	ReasonProvisionCallFailed                     = "ProvisionCallFailed"
	ReasonUpdateInstanceCallFailed                = "UpdateInstanceCallFailed"
	ReasonDeprovisionCallFailed                   = "DeprovisionCallFailed"
	ReasonErrorCallingProvision                   = "ErrorCallingProvision"
	ReasonErrorCallingUpdateInstance              = "ErrorCallingUpdateInstance"
	ReasonClusterServiceBrokerReturnedFailure     = "ClusterServiceBrokerReturnedFailure"
	ReasonDeprovisionBlockedByExistingCredentials = "DeprovisionBlockedByExistingCredentials"
	ReasonReferencesNonexistentServiceClass       = "ReferencesNonexistentServiceClass"
	ReasonReferencesNonexistentServicePlan        = "ReferencesNonexistentServicePlan"
	ReasonReferencesNonexistentBroker             = "ReferencesNonexistentBroker"
	ReasonReferencesDeletedServiceClass           = "ReferencesDeletedServiceClass"
	ReasonReferencesDeletedServicePlan            = "ReferencesDeletedServicePlan"
	ReasonReferencesAmbiguousServiceClass         = "ReferencesAmbiguousServiceClass"
	ReasonReferencesAmbiguousServicePlan          = "ReferencesAmbiguousServicePlan"
	ReasonErrorPollingLastOperation               = "ErrorPollingLastOperation"
	ReasonOrphanMitigationFailed                  = "OrphanMitigationFailed"
)

// The reasons of a binding's conditions.
const (
	ReasonInjectedBindResult                  = "InjectedBindResult"
	ReasonUnboundSuccessfully                 = "UnboundSuccessfully"
	ReasonBindingRequestInFlight              = "BindingRequestInFlight"
	ReasonUnbindingRequestInFlight            = "UnbindingRequestInFlight"
	ReasonBinding                             = "Binding"
	ReasonUnbinding                           = "Unbinding"
	ReasonBindCallFailed                      = "BindCallFailed"
	ReasonUnbindCallFailed                    = "UnbindCallFailed"
	ReasonServiceBindingReturnedFailure       = "ServiceBindingReturnedFailure"
	ReasonReferencesNonexistentInstance       = "ReferencesNonexistentInstance"
	ReasonErrorInstanceNotReady               = "ErrorInstanceNotReady"
	ReasonErrorInstanceRefsUnresolved         = "ErrorInstanceRefsUnresolved"
	ReasonErrorNonbindableServiceClass        = "ErrorNonbindableServiceClass"
	ReasonErrorInjectingBindResult            = "ErrorInjectingBindResult"
	ReasonErrorEjectingServiceBinding         = "ErrorEjectingServiceBinding"
	ReasonServiceBindingNeedsOrphanMitigation = "ServiceBindingNeedsOrphanMitigation"
	ReasonFetchingBindingFailed               = "FetchingBindingFailed"
	ReasonAsyncOperationTimeout               = "AsyncOperationTimeout"
)

// The reasons that several kinds share.
const (
	ReasonErrorReconciliationRetryTimeout = "ErrorReconciliationRetryTimeout"
	ReasonErrorWithParameters             = "ErrorWithParameters"
)
