package data

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/failure"
)

// nature is how a service that holds no copies within its server can be copied.
type nature struct {
	// workload is nil if nothing of it runs for good.
	workload *workload
	// stores is set if it has a volume, and isApp if it has none and uses another service.
	stores, isApp bool
}

// natureOf fails for a service that cannot be copied by starting its pod again.
func (c *Client) natureOf(ctx context.Context, s *service, all []*service) (n nature, err error) {
	refs := s.workloads()
	switch {
	case s.made == nil:
		return n, failure.Usage(errOutsideBroker)
	case len(refs) == 0:
		return n, nil
	case len(refs) > 1:
		return n, failure.Usagef("it has several workloads, and its template does not say how to copy their data")
	}
	w, err := c.readWorkload(ctx, refs[0])
	if err != nil {
		return n, err
	}
	n.workload = &w
	n.stores = len(w.claims) > 0 || slices.ContainsFunc(w.template.Spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil })
	n.isApp = slices.ContainsFunc(all, func(other *service) bool { return other != s && mentions(&w.template.Spec, other) })
	return n, nil
}

// startPod starts a server like the live one, on empty volumes.
func (s *session) startPod(ctx context.Context, w *workload) (*corev1.Pod, error) {
	pod := &corev1.Pod{ObjectMeta: s.newObject(), Spec: *w.template.Spec.DeepCopy()}
	// With the template's labels, the live Service would send it the app's requests.
	pod.Labels, pod.Annotations = map[string]string{sessionLabel: pod.Name}, w.template.Annotations
	pod.Spec.TerminationGracePeriodSeconds = new(int64(1))
	// Names would lead it to the live services.
	pod.Spec.DNSPolicy, pod.Spec.DNSConfig = corev1.DNSNone, &corev1.PodDNSConfig{Nameservers: []string{"127.0.0.1"}}
	empty := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	for i, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			pod.Spec.Volumes[i].VolumeSource = empty
		}
	}
	for _, claim := range w.claims {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: empty})
	}
	if err := s.kube.Create(ctx, pod); err != nil {
		return nil, fmt.Errorf("create a pod for its copy: %w", err)
	}
	if err := s.awaitReady(ctx, pod, "v1", "Pod"); err != nil {
		return nil, withOutput(err, s.logsOf(ctx, pod))
	}
	return pod, nil
}

// copyByPod returns the place of an empty copy of a service.
func (s *session) copyByPod(ctx context.Context, of *service, n nature) (place, error) {
	if n.workload == nil || n.isApp {
		return place{Live: true}, nil
	}
	pod, err := s.startPod(ctx, n.workload)
	if err != nil {
		return place{}, err
	}
	standIns, err := s.copyServices(ctx, of, func(spec *corev1.ServiceSpec) { spec.Selector = pod.Labels })
	return place{Pod: pod.Name, Services: standIns}, err
}
