package services

import (
	"strings"
	"time"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/kube/ready"
)

// How long a failure that may pass by itself is waited out.
const (
	// retryTimeout covers the controller's caches catching up, and a retry or two.
	retryTimeout = 3 * time.Second
	// restartTimeout covers a pod that crashes until its neighbour is up.
	restartTimeout = 20 * time.Second
)

// Stuck reports whether an object of that age is Pending on something that a wait would give up on.
func (s Status) Stuck(age time.Duration) bool {
	timeout, found := stuckTimeout(s)
	return s.State == Pending && found && age >= timeout
}

// stuckTimeout reports whether status shows something that the controller will keep
// retrying but that most likely needs a person, and how long to wait for it to pass.
func stuckTimeout(status Status) (timeout time.Duration, found bool) {
	switch status.Reason {
	case v1beta1.ReasonErrorWithParameters,
		v1beta1.ReasonErrorNonbindableServiceClass,
		v1beta1.ReasonErrorInjectingBindResult,
		v1beta1.ReasonErrorFetchingCatalog,
		v1beta1.ReasonErrorSyncingCatalog,
		v1beta1.ReasonErrorGettingAuthCredentials,
		v1beta1.ReasonDeletionBlockedByExistingInstances:
		return retryTimeout, true
	case v1beta1.ReasonErrorCallingProvision,
		v1beta1.ReasonErrorCallingUpdateInstance,
		v1beta1.ReasonProvisionCallFailed,
		v1beta1.ReasonUpdateInstanceCallFailed,
		v1beta1.ReasonDeprovisionCallFailed,
		v1beta1.ReasonBindCallFailed,
		v1beta1.ReasonUnbindCallFailed,
		v1beta1.ReasonOrphanMitigationFailed:
		return restartTimeout, true
	}
	if strings.HasPrefix(status.Reason, "References") {
		return retryTimeout, true
	}
	if status.State == Deleting { // A pod that cannot start can still be deleted.
		return 0, false
	}
	return ready.StuckTimeout(status.Message)
}
