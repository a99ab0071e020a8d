package operation

import "github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"

// reasons holds all that differs between instances and bindings: upstream's
// names for each stage of a request.
type reasons map[Action]actionReasons

type actionReasons struct {
	operation v1beta1.Operation
	// doing and done are for messages, the rest are reasons.
	doing, done                string
	inFlight, async, succeeded string
	// refused is for the broker's answer, unanswered for the lack of one.
	refused, unanswered string
	// failed is the reason of the Failed condition, and orphaned that of OrphanMitigation.
	failed, orphaned string
}

var instanceReasons = reasons{
	Create: {
		operation: v1beta1.OperationProvision, doing: "provisioning", done: "the instance is provisioned",
		inFlight: v1beta1.ReasonProvisionRequestInFlight, async: v1beta1.ReasonProvisioning, succeeded: v1beta1.ReasonProvisionedSuccessfully,
		refused: v1beta1.ReasonProvisionCallFailed, unanswered: v1beta1.ReasonErrorCallingProvision,
		failed: v1beta1.ReasonClusterServiceBrokerReturnedFailure, orphaned: v1beta1.ReasonStartingInstanceOrphanMitigation,
	},
	Update: {
		operation: v1beta1.OperationUpdate, doing: "updating", done: "the instance is updated",
		inFlight: v1beta1.ReasonUpdateInstanceRequestInFlight, async: v1beta1.ReasonUpdatingInstance, succeeded: v1beta1.ReasonInstanceUpdatedSuccessfully,
		refused: v1beta1.ReasonUpdateInstanceCallFailed, unanswered: v1beta1.ReasonErrorCallingUpdateInstance,
		failed: v1beta1.ReasonClusterServiceBrokerReturnedFailure,
	},
	Delete: {
		operation: v1beta1.OperationDeprovision, doing: "deprovisioning", done: "the instance is deprovisioned",
		inFlight: v1beta1.ReasonDeprovisionRequestInFlight, async: v1beta1.ReasonDeprovisioning, succeeded: v1beta1.ReasonDeprovisionedSuccessfully,
		refused: v1beta1.ReasonDeprovisionCallFailed, unanswered: v1beta1.ReasonDeprovisionCallFailed,
	},
}

var bindingReasons = reasons{
	Create: {
		operation: v1beta1.OperationBind, doing: "binding", done: "the credentials are in the Secret",
		inFlight: v1beta1.ReasonBindingRequestInFlight, async: v1beta1.ReasonBinding, succeeded: v1beta1.ReasonInjectedBindResult,
		refused: v1beta1.ReasonBindCallFailed, unanswered: v1beta1.ReasonBindCallFailed,
		failed: v1beta1.ReasonServiceBindingReturnedFailure, orphaned: v1beta1.ReasonServiceBindingNeedsOrphanMitigation,
	},
	Update: {
		operation: v1beta1.OperationBind, doing: "fetching the credentials again", done: "the credentials are in the Secret",
		inFlight: v1beta1.ReasonBindingRequestInFlight, succeeded: v1beta1.ReasonInjectedBindResult,
		refused: v1beta1.ReasonFetchingBindingFailed, unanswered: v1beta1.ReasonFetchingBindingFailed,
		failed: v1beta1.ReasonFetchingBindingFailed,
	},
	Delete: {
		operation: v1beta1.OperationUnbind, doing: "unbinding", done: "the binding is unbound",
		inFlight: v1beta1.ReasonUnbindingRequestInFlight, async: v1beta1.ReasonUnbinding, succeeded: v1beta1.ReasonUnboundSuccessfully,
		refused: v1beta1.ReasonUnbindCallFailed, unanswered: v1beta1.ReasonUnbindCallFailed,
	},
}
