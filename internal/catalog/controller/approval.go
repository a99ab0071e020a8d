package controller

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// A request goes out in the name of whoever last changed the instance's spec,
// but any editor of the namespace can change its parametersFrom Secrets, and
// leaves no name on them. So a user approves the Secrets as they are, for their
// own requests, by naming them or by raising updateRequests. With any other
// content, or for another user, the broker is told that it lacks approval.

// approve stores an approval if the spec has given a new one. It does not wait
// for the request to be possible, since the Secrets may change until then.
func (i *instance) approve(ctx context.Context) error {
	occasion, content, err := i.approval(ctx)
	// A Secret that is missing is approved as missing, or an editor could be the first to make it.
	if _, missing := errors.AsType[*blockedError](err); err != nil && !missing {
		return err
	}
	if stored, _, _ := strings.Cut(i.Status.ParametersFromApproval, "/"); stored == occasion {
		return nil
	}
	i.Status.ParametersFromApproval = occasion + content
	return i.c.updateStatus(ctx, i.ServiceInstance)
}

// unapproved reports whether the parameters may hold what the requester never asked for.
func (i *instance) unapproved(ctx context.Context) bool {
	occasion, content, _ := i.approval(ctx)
	return i.Status.ParametersFromApproval != occasion+content
}

// approval returns the two halves of an approval that is given now. Both are
// empty for an instance with no Secrets.
func (i *instance) approval(ctx context.Context) (occasion, content string, err error) {
	if len(i.Spec.ParametersFrom) == 0 {
		return "", "", nil
	}
	secrets, err := i.sources.read(ctx, i.c, i.Namespace, &i.Spec.RequestSpec)
	user := ptr.Deref(i.Spec.UserInfo, v1beta1.UserInfo{}).Username
	return fingerprint(i.Spec.ParametersFrom, i.Spec.UpdateRequests), "/" + fingerprint(i.UID, user, secrets), err
}

func fingerprint(values ...any) string {
	data, _ := json.Marshal(values) // Strings, numbers and bytes always encode.
	return fmt.Sprintf("%.16x", sha256.Sum256(data))
}
