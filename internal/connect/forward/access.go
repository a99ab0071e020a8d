package forward

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/internal/failure"
)

// CheckAccess fails if the user is known to lack a right that forwards to the
// targets need. What it cannot tell is left for the connections to find out.
func (f *Forwarder) CheckAccess(ctx context.Context, targets ...Target) error {
	for _, target := range targets {
		// A role may name the pods that it is for.
		pod, _, err := f.pickPod(ctx, target)
		if err == nil && f.denied(ctx, pod, "create") && f.denied(ctx, pod, "get") { // SPDY, and WebSocket.
			err = forbidden(pod)
		}
		if apierrors.IsForbidden(err) {
			return failure.Hint(fmt.Errorf("forward to %s: %w", target, err),
				"ask for a role in namespace %s that can get services, list pods and create pods/portforward", target.Namespace)
		}
	}
	return nil
}

func (f *Forwarder) denied(ctx context.Context, pod *corev1.Pod, verb string) bool {
	review, err := f.api.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: verb, Resource: "pods", Subresource: "portforward", Namespace: pod.Namespace, Name: pod.Name,
		}},
	}, metav1.CreateOptions{})
	return err == nil && !review.Status.Allowed
}

func forbidden(pod *corev1.Pod) error {
	return apierrors.NewForbidden(corev1.Resource("pods"), pod.Name,
		errors.New("you may not create pods/portforward in namespace "+pod.Namespace))
}

// refusalRecorder keeps a refusal as an API error, of which the SPDY dialer returns only the text.
type refusalRecorder struct {
	http.RoundTripper
	pod *corev1.Pod
	err error
}

func (r *refusalRecorder) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.RoundTripper.RoundTrip(request)
	switch {
	case err != nil:
	case response.StatusCode == http.StatusForbidden:
		r.err = forbidden(r.pod)
	case response.StatusCode == http.StatusUnauthorized:
		r.err = apierrors.NewUnauthorized("the cluster does not accept your credentials")
	}
	return response, err
}
