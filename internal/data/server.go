package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/data/driver"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube/ready"
)

// podTimeout is how long a server may take to come back from a restart.
const podTimeout = time.Minute

// workload is what a StatefulSet and a Deployment have in common.
type workload struct {
	kind     string
	object   client.Object
	replicas int32
	selector *metav1.LabelSelector
	template corev1.PodTemplateSpec
	// claims are those of its volumeClaimTemplates.
	claims []corev1.PersistentVolumeClaim
}

func (c *Client) readWorkload(ctx context.Context, ref templatev1.ObjectReference) (workload, error) {
	if ref.Kind == "Deployment" {
		var d appsv1.Deployment
		err := c.get(ctx, ref.Name, &d)
		return workload{ref.Kind, &d, ptr.Deref(d.Spec.Replicas, 1), d.Spec.Selector, d.Spec.Template, nil}, err
	}
	var s appsv1.StatefulSet
	err := c.get(ctx, ref.Name, &s)
	return workload{ref.Kind, &s, ptr.Deref(s.Spec.Replicas, 1), s.Spec.Selector, s.Spec.Template, s.Spec.VolumeClaimTemplates}, err
}

func (c *Client) podsOf(ctx context.Context, w workload) ([]corev1.Pod, error) {
	selector, err := metav1.LabelSelectorAsSelector(w.selector)
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	err = c.kube.List(ctx, &pods, client.InNamespace(c.Namespace), client.MatchingLabelsSelector{Selector: selector})
	return pods.Items, err
}

func isReady(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// locate waits for a ready pod with the driver's container.
func (c *Client) locate(ctx context.Context, s *service) error {
	if s.pod != nil {
		return nil
	}
	for _, ref := range s.workloads() {
		w, err := c.readWorkload(ctx, ref)
		if err != nil {
			return failure.Hint(err, "repair it with: tsbup start")
		}
		if s.driver.Container != "" && !slices.ContainsFunc(w.template.Spec.Containers, func(c corev1.Container) bool { return c.Name == s.driver.Container }) {
			continue
		}
		return c.await(ctx, &corev1.PodList{}, func(ctx context.Context) error {
			pods, err := c.podsOf(ctx, w)
			if i := slices.IndexFunc(pods, isReady); i >= 0 {
				s.pod = &pods[i]
				return nil
			}
			return ready.Stuck(cmp.Or(err, fmt.Errorf("%s %s has no ready pod", ref.Kind, ref.Name)), podTimeout)
		})
	}
	return errors.New("it has no StatefulSet or Deployment with the container that its scripts run in")
}

func (c *Client) await(ctx context.Context, watch client.ObjectList, check func(context.Context) error) error {
	return ready.Await(ctx, c.kube, func(reason string) { c.progressf("%s", reason) },
		ready.Check{Namespace: c.Namespace, Watch: []client.ObjectList{watch}, Run: check})
}

// server returns the live server of a service.
func (c *Client) server(ctx context.Context, s *service, owner string) (*driver.Server, error) {
	if err := c.locate(ctx, s); err != nil {
		return nil, err
	}
	return c.serverIn(s.pod, s, owner), nil
}

func (c *Client) serverIn(pod *corev1.Pod, s *service, owner string) *driver.Server {
	return &driver.Server{Driver: s.driver, Credentials: s.credentials(), Owner: owner, Exec: c.execIn(pod, s.driver.Container)}
}

// execIn returns what runs commands in a container, by default the first.
func (c *Client) execIn(pod *corev1.Pod, container string) func(context.Context, []string, remotecommand.StreamOptions) error {
	return func(ctx context.Context, command []string, streams remotecommand.StreamOptions) error {
		url := c.core.RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("exec").VersionedParams(&corev1.PodExecOptions{
			Container: cmp.Or(container, pod.Spec.Containers[0].Name), Command: command,
			Stdin: streams.Stdin != nil, Stdout: streams.Stdout != nil, Stderr: streams.Stderr != nil, TTY: streams.Tty,
		}, scheme.ParameterCodec).URL()
		// The API server has to translate WebSockets, but some proxies pass nothing else.
		spdy, err := remotecommand.NewSPDYExecutor(c.Config, http.MethodPost, url)
		if err != nil {
			return err
		}
		websocket, err := remotecommand.NewWebSocketExecutor(c.Config, http.MethodGet, url.String())
		if err != nil {
			return err
		}
		executor, err := remotecommand.NewFallbackExecutor(spdy, websocket, httpstream.IsUpgradeFailure)
		if err != nil {
			return err
		}
		return executor.StreamWithContext(ctx, streams)
	}
}
