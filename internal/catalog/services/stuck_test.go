package services

import (
	"testing"
	"time"
)

func TestAWaitGivesUpOnlyOnWhatNeedsAPerson(t *testing.T) {
	const never = -1
	for status, want := range map[Status]time.Duration{
		{State: Pending, Reason: "Provisioning", Message: "container db is being created"}:   never,
		{State: Pending, Reason: "Provisioning", Message: "container db: ImagePullBackOff"}:  0,
		{State: Pending, Reason: "Provisioning", Message: "container db: CrashLoopBackOff"}:  restartTimeout,
		{State: Deleting, Reason: "Provisioning", Message: "container db: ImagePullBackOff"}: never,
		{State: Deleting, Reason: "DeprovisionCallFailed"}:                                   restartTimeout,
		{State: Pending, Reason: "ErrorInstanceNotReady"}:                                    never,
		{State: Pending, Reason: "ReferencesNonexistentBroker"}:                              retryTimeout,
	} {
		got, found := stuckTimeout(status)
		if !found {
			got = never
		}
		if got != want {
			t.Errorf("%+v: got %v, want %v", status, got, want)
		}
	}
}
