package forward

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/wait"
	kubectlutil "k8s.io/kubectl/pkg/util"
	"k8s.io/kubectl/pkg/util/podutils"
)

const (
	// dialTimeout is how long a connection is held while its Service has no ready pod.
	dialTimeout   = time.Minute
	retryInterval = 200 * time.Millisecond
)

var errNoSuchPort = errors.New("the Service has no such port, or selects no pods")

// dial opens a tunnel to a ready pod of target, and waits for one that is restarting.
func (f *Forwarder) dial(ctx context.Context, target Target) (*tunnel, error) {
	var (
		opened *tunnel
		cause  error
	)
	err := wait.PollUntilContextTimeout(ctx, retryInterval, dialTimeout, true, func(ctx context.Context) (bool, error) {
		pod, port, err := f.pickPod(ctx, target)
		if err == nil {
			opened, err = f.open(ctx, pod, port)
		} else if apierrors.IsNotFound(err) || errors.Is(err, errNoSuchPort) {
			return false, err
		}
		if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
			return false, err
		}
		if ctx.Err() == nil {
			cause = err
		}
		return err == nil, nil
	})
	if wait.Interrupted(err) && cause != nil {
		return nil, cause
	}
	return opened, err
}

func (f *Forwarder) pickPod(ctx context.Context, target Target) (*corev1.Pod, int32, error) {
	service, err := f.api.CoreV1().Services(target.Namespace).Get(ctx, target.Service, metav1.GetOptions{})
	if err != nil {
		return nil, 0, err
	}
	port, ok := podPort(service, target.Port)
	if !ok || len(service.Spec.Selector) == 0 {
		return nil, 0, errNoSuchPort
	}
	pods, err := f.api.CoreV1().Pods(target.Namespace).List(ctx, metav1.ListOptions{
		LabelSelector: labels.FormatLabels(service.Spec.Selector),
	})
	if err != nil {
		return nil, 0, err
	}
	if target.Pod != "" {
		pods.Items = slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return !hasHostname(&pod, target.Pod) })
	}
	for _, pod := range pods.Items {
		if number, ok := portNumber(&pod, port); ok && pod.DeletionTimestamp == nil && podutils.IsPodReady(&pod) {
			return &pod, number, nil
		}
	}
	if target.Pod != "" {
		return nil, 0, fmt.Errorf("the Service has no ready pod %s", target.Pod)
	}
	return nil, 0, fmt.Errorf("none of the Service's %d pods is ready", len(pods.Items))
}

// CheckReady says why a connection to target would have to wait for a pod, if it would.
func (f *Forwarder) CheckReady(ctx context.Context, target Target) error {
	_, _, err := f.pickPod(ctx, target)
	return err
}

// hasHostname reports whether the cluster's DNS knows pod by name, within its Service.
func hasHostname(pod *corev1.Pod, name string) bool {
	return cmp.Or(pod.Spec.Hostname, strings.NewReplacer(".", "-", ":", "-").Replace(pod.Status.PodIP)) == name
}

// podPort returns the port of the pods that stands behind a port of service.
func podPort(service *corev1.Service, port int32) (intstr.IntOrString, bool) {
	for _, p := range service.Spec.Ports {
		if p.Port == port && p.Protocol == corev1.ProtocolTCP {
			return p.TargetPort, true
		}
	}
	return intstr.IntOrString{}, false
}

func portNumber(pod *corev1.Pod, port intstr.IntOrString) (int32, bool) {
	if port.Type == intstr.Int {
		return port.IntVal, true
	}
	number, err := kubectlutil.LookupContainerPortNumberByName(*pod, port.StrVal)
	return number, err == nil
}
