package ports

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/tsbup/tsbup/internal/failure"
)

// recordKey is both the label of a Service that records a port, and its annotation with the port as JSON.
const recordKey = "tsbup.dev/port"

// List returns the ports of a cluster, closed ones too, by their numbers on this machine.
func List(ctx context.Context, c client.Reader, opts ...client.ListOption) ([]Port, error) {
	var list corev1.ServiceList
	if err := c.List(ctx, &list, append(slices.Clip(opts), client.HasLabels{recordKey})...); err != nil {
		return nil, fmt.Errorf("list the open ports: %w", err)
	}
	var all []Port
	for i := range list.Items {
		if port, ok := FromService(&list.Items[i]); ok {
			all = append(all, port)
		}
	}
	slices.SortStableFunc(all, byHostPort)
	return all, nil
}

// OfInstance returns the ports that lead to an instance, as far as they can be read.
func OfInstance(ctx context.Context, c client.Reader, namespace, name string) []Port {
	all, err := List(ctx, c) // A broker may run its services in a namespace of its own.
	if err != nil {
		all, _ = List(ctx, c, client.InNamespace(namespace))
	}
	return slices.DeleteFunc(all, func(port Port) bool { return port.Instance != name || port.InstanceNamespace != namespace })
}

func byHostPort(a, b Port) int {
	return cmp.Or(cmp.Compare(a.HostPort, b.HostPort), cmp.Compare(a.String(), b.String()))
}

// FromService returns the port that service records, if it is such a one.
func FromService(service *corev1.Service) (Port, bool) {
	var port Port
	if json.Unmarshal([]byte(service.Annotations[recordKey]), &port) != nil || len(service.Spec.Ports) != 1 || port.validate() != nil {
		return Port{}, false
	}
	port.name, port.Namespace, port.NodePort = service.Name, service.Namespace, service.Spec.Ports[0].NodePort
	return port, true
}

func (p Port) validate() error {
	switch {
	case !p.ip().IsValid():
		return failure.Usagef("cannot listen on %q, which is not an IP address", p.Address)
	case p.HostPort < 0 || p.HostPort > 65535:
		return failure.Usagef("there is no port %d", p.HostPort)
	case p.Protocol != corev1.ProtocolTCP && p.Protocol != corev1.ProtocolUDP:
		return failure.Usagef("a port of protocol %s cannot be opened", p.Protocol)
	}
	return nil
}

// recordName names the record of the nth port that leads to p's target.
func (p Port) recordName(nth int) string {
	return fmt.Sprintf("tsbup-port-%.5x", sha256.Sum256(fmt.Append(nil, p.Target, "/", p.Protocol, "/", nth)))
}

func (p Port) record() *corev1.Service {
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: p.Namespace, Name: p.name}}
}

// save writes the record of p, which selects what target does and goes when it goes. It sets p's node port.
func (p *Port) save(ctx context.Context, c client.Client, target *corev1.Service) error {
	annotation, err := json.Marshal(p)
	if err != nil {
		return err
	}
	record := p.record()
	_, err = controllerutil.CreateOrUpdate(ctx, c, record, func() error {
		metav1.SetMetaDataLabel(&record.ObjectMeta, recordKey, "true")
		metav1.SetMetaDataAnnotation(&record.ObjectMeta, recordKey, string(annotation))
		record.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Service", Name: target.Name, UID: target.UID}}

		port := target.Spec.Ports[p.indexIn(target)]
		if port.NodePort = 0; len(record.Spec.Ports) == 1 {
			port.NodePort = record.Spec.Ports[0].NodePort
		}
		record.Spec.Type, record.Spec.Ports = corev1.ServiceTypeNodePort, []corev1.ServicePort{port}
		record.Spec.Selector, record.Spec.PublishNotReadyAddresses = maps.Clone(target.Spec.Selector), target.Spec.PublishNotReadyAddresses
		if p.Pod != "" {
			record.Spec.Selector[appsv1.StatefulSetPodNameLabel] = p.Pod
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("make a node port for %s: %w", p.Target, err)
	}
	p.NodePort = record.Spec.Ports[0].NodePort
	return nil
}

// indexIn returns the index of p's target among the ports of service, or -1 if it has none that pods serve.
func (p Port) indexIn(service *corev1.Service) int {
	if len(service.Spec.Selector) == 0 {
		return -1
	}
	return slices.IndexFunc(service.Spec.Ports, func(port corev1.ServicePort) bool { return port.Port == p.Port && port.Protocol == p.Protocol })
}
