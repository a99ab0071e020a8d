package data

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/data/volume"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template/compose/podinit"
)

// nature is how a service that holds no copies within its server can be copied.
type nature struct {
	// workload is nil if nothing of it runs for good.
	workload *workload
	// stores is set if it has a volume, and isApp if it uses another service.
	stores, isApp bool
}

// examine finds a service's nature. It fails for one that cannot be copied by starting its pod again.
func (c *Client) examine(ctx context.Context, s *service, all []*service) error {
	refs := s.workloads()
	switch {
	case s.made == nil:
		return failure.Usage(errOutsideBroker)
	case len(refs) == 0, s.workload != nil:
		return nil
	case len(refs) > 1:
		return failure.Usagef("it has several workloads, and its template does not say how to copy their data")
	}
	w, err := c.readWorkload(ctx, refs[0])
	if err != nil {
		return failure.Hint(err, "repair it with: tsbup start")
	}
	s.workload, s.stores = &w, len(w.liveClaims()) > 0
	s.isApp = slices.ContainsFunc(all, func(other *service) bool { return other != s && mentions(&w.template.Spec, other) })
	return nil
}

// examineAll examines those of the picked services that hold no copies.
func (c *Client) examineAll(ctx context.Context, picked, all []*service) error {
	return each(filter(picked, func(of *service) bool { return !of.clones() }), func(of *service) error { return c.examine(ctx, of, all) })
}

// ownImage returns tsbup's image in the cluster.
func (c *Client) ownImage(ctx context.Context) (string, error) {
	settings, err := (&component.Cluster{Client: c.kube}).Settings(ctx)
	if err != nil {
		return "", fmt.Errorf("find tsbup's image, which copies volumes: %w", err)
	} else if settings == nil {
		return "", failure.Hint(errors.New("the cluster has no record of tsbup's image, which copies volumes"), "run: tsbup start")
	}
	return settings.Image, nil
}

// keepBeside keeps a pod to the node of the live server, since most volumes can be on only one at a time.
func (c *Client) keepBeside(ctx context.Context, of *service, pod *corev1.PodSpec) error {
	if of.node == "" {
		pods, err := c.podsOf(ctx, *of.workload)
		if i := slices.IndexFunc(pods, func(p corev1.Pod) bool { return p.Status.Phase == corev1.PodRunning }); i >= 0 {
			of.node = pods[i].Spec.NodeName
		} else {
			return err
		}
	}
	// A nodeName would bypass the scheduler, which a new claim waits for.
	pod.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{
			{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{of.node}},
		}}},
	}}}
	return nil
}

// storage says what a server of its own has for volumes. By default they are empty, and go with it.
type storage struct {
	// on names a copy to run on, and from one to fill the volumes from.
	on, from string
}

// specOfCopy returns that of a pod like the live one, which can change nothing of it.
func specOfCopy(w *workload, on string) corev1.PodSpec {
	spec := *w.template.Spec.DeepCopy()
	// Names would lead it to the live services.
	spec.DNSPolicy, spec.DNSConfig = corev1.DNSNone, &corev1.PodDNSConfig{Nameservers: []string{"127.0.0.1"}}
	for _, container := range spec.InitContainers {
		if i := slices.IndexFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == podinit.PlanVariable }); i >= 0 {
			container.Env[i].Value = withoutLookups(container.Env[i].Value)
		}
	}
	if w.kind == "StatefulSet" {
		spec.Hostname = w.object.GetName() + "-0" // Some servers file their data under it.
	}
	if on == "" {
		spec.TerminationGracePeriodSeconds = new(int64(1))
	}
	claims := w.copyClaims(on)
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(v corev1.Volume) bool { return claims[v.Name] != "" })
	for _, shared := range filter(spec.Volumes, outlivesPod) {
		for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
			for i, mount := range container.VolumeMounts {
				container.VolumeMounts[i].ReadOnly = mount.ReadOnly || mount.Name == shared.Name
			}
		}
	}
	for name, claim := range claims {
		source := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
		if on != "" {
			source = claimSource(claim)
		}
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	}
	return spec
}

// withoutLookups keeps the pod of a Compose service from waiting for the addresses of its peers.
func withoutLookups(text string) string {
	var plan podinit.Plan
	if json.Unmarshal([]byte(text), &plan) != nil {
		return text
	}
	plan.Hosts = filter(plan.Hosts, func(h podinit.Host) bool { return net.ParseIP(h.Address) != nil })
	edited, _ := json.Marshal(plan) // It came from JSON.
	return string(edited)
}

// outlivesPod reports whether what a pod writes to a volume may reach others, as with a folder of the node.
func outlivesPod(v corev1.Volume) bool {
	return v.VolumeSource != corev1.VolumeSource{EmptyDir: v.EmptyDir, Ephemeral: v.Ephemeral, ConfigMap: v.ConfigMap, Secret: v.Secret, Projected: v.Projected, DownwardAPI: v.DownwardAPI, Image: v.Image}
}

// startPod starts a server like the live one.
func (s *session) startPod(ctx context.Context, of *service, volumes storage) (*corev1.Pod, error) {
	pod := &corev1.Pod{ObjectMeta: s.newObject(), Spec: specOfCopy(of.workload, volumes.on)}
	// With the template's labels, the live Service would send it the app's requests.
	pod.Labels, pod.Annotations = map[string]string{sessionLabel: pod.Name}, of.workload.template.Annotations
	if volumes.from != "" {
		fill, err := s.volumeContainer(ctx, of.workload, &pod.Spec, volume.Fill, volumes.from)
		if err != nil {
			return nil, err
		}
		pod.Spec.InitContainers = slices.Insert(pod.Spec.InitContainers, 0, fill)
	}
	if volumes != (storage{}) {
		if err := s.keepBeside(ctx, of, &pod.Spec); err != nil {
			return nil, err
		}
	}
	if err := s.kube.Create(ctx, pod); err != nil {
		return nil, fmt.Errorf("create a pod for its copy: %w", err)
	}
	if err := s.awaitReady(ctx, pod, "v1", "Pod"); err != nil {
		return nil, withOutput(err, s.logsOf(ctx, pod))
	}
	return pod, nil
}

// copyByPod returns the place of a copy that is a server of its own.
func (s *session) copyByPod(ctx context.Context, of *service, volumes storage) (place, error) {
	if of.workload == nil || of.isApp {
		return place{Live: true}, nil
	}
	pod, err := s.startPod(ctx, of, volumes)
	if err != nil {
		return place{}, err
	}
	standIns, err := s.copyServices(ctx, of, func(spec *corev1.ServiceSpec) { spec.Selector = pod.Labels })
	return place{Pod: pod.Name, Services: standIns, pod: pod, claims: volumes.on}, err
}
