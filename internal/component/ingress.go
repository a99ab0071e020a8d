package component

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/connect/forward"
	"github.com/tsbup/tsbup/internal/connect/ports"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/ingress"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

const ingressName = "ingress"

// The ports of its Service, and those of this machine, where 8080 is too often the user's own app.
const (
	httpPort, httpHostPort   = 80, 9080
	httpsPort, httpsHostPort = 443, 9443
)

func ingressController() Component {
	return Component{
		Name: ingressName, values: ingressValues, upstream: true, authority: ingress.Domain,
		vacant: defaultClassVacant, running: deployed(ingressName), caughtUp: addressesGiven, postDelete: releaseLoadBalancers,
		ports: ingressPorts, guestPorts: loadBalancerPorts, addresses: ingressAddresses,
	}
}

func ingressValues(s Settings) any {
	type imageValues struct {
		Image           string            `json:"image"`
		ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy"`
	}
	return struct {
		placementValues
		Controller imageValues `json:"controller"`
	}{placement(s), imageValues{s.Image, commonValues(s).ImagePullPolicy}}
}

// ingressChoices are the chart's values that matter outside it too.
type ingressChoices struct {
	HostPorts     struct{ HTTP, HTTPS int }
	DefaultClass  bool
	LoadBalancers bool
}

func readIngressChoices(s Settings) (choices ingressChoices, err error) {
	err = ingressController().readValues(s, &choices)
	return choices, err
}

func defaultClassVacant(ctx context.Context, c *Cluster, s Settings) error {
	choices, err := readIngressChoices(s)
	if err != nil || !choices.DefaultClass {
		return err
	}
	var classes networkingv1.IngressClassList
	if err := c.Client.List(ctx, &classes); err != nil {
		return err
	}
	for _, class := range classes.Items {
		if class.Name != ingress.Class && class.Annotations[networkingv1.AnnotationIsDefaultIngressClass] == "true" {
			return failure.Hint(fmt.Errorf("the cluster already has a default IngressClass, %s", class.Name),
				"to keep it as the default, use: tsbup start --enable %s --set %[1]s.defaultClass=false", ingressName)
		}
	}
	return nil
}

func ingressPorts(s Settings) ([]ports.Port, error) {
	choices, err := readIngressChoices(s)
	return []ports.Port{
		hostPort(ingressName, httpPort, choices.HostPorts.HTTP, httpHostPort),
		hostPort(ingressName, httpsPort, choices.HostPorts.HTTPS, httpsHostPort),
	}, err
}

// loadBalancerPorts asks for each port under its own number. One without a selector has no pods to lead to.
func loadBalancerPorts(ctx context.Context, c *Cluster, s Settings) ([]ports.Port, error) {
	choices, err := readIngressChoices(s)
	if err != nil || !choices.LoadBalancers {
		return nil, err
	}
	var services corev1.ServiceList
	if err := c.Client.List(ctx, &services); err != nil {
		return nil, err
	}
	var wanted []ports.Port
	for _, service := range services.Items {
		if !ingress.Claimed(&service) && !ingress.Unclaimed(&service) || len(service.Spec.Selector) == 0 {
			continue
		}
		for _, port := range service.Spec.Ports {
			if port.Protocol != corev1.ProtocolSCTP {
				target := forward.Target{Namespace: service.Namespace, Service: service.Name, Port: port.Port}
				wanted = append(wanted, ports.Port{Target: target, Protocol: port.Protocol, HostPort: int(port.Port), Auto: true})
			}
		}
	}
	return wanted, nil
}

// addressesGiven tells that Traefik has read the Ingresses of a namespace, by the address that it then gives them.
func addressesGiven(c *Cluster, namespace string) ready.Check {
	return ready.Check{Watch: []client.ObjectList{&networkingv1.IngressList{}}, Namespace: namespace, Run: func(ctx context.Context) error {
		var ingresses networkingv1.IngressList
		if err := c.Client.List(ctx, &ingresses, client.InNamespace(namespace)); err != nil {
			return err
		}
		for _, item := range ingresses.Items {
			if ingress.Served(&item) && len(item.Status.LoadBalancer.Ingress) == 0 {
				return fmt.Errorf("the Ingress %s has no address yet", item.Name)
			}
		}
		return nil
	}}
}

func ingressAddresses(ctx context.Context, c *Cluster, open []ports.Port) ([]Address, error) {
	var ingresses networkingv1.IngressList
	if err := c.Client.List(ctx, &ingresses); err != nil {
		return nil, err
	}
	var addresses []Address
	for _, item := range ingresses.Items {
		for _, host := range ingress.Hosts(&item) {
			name, ok := ingress.LocalName(host)
			if !ok || !ingress.Served(&item) {
				continue
			}
			for _, port := range open {
				addresses = append(addresses, Address{Component: ingressName, Namespace: item.Namespace, Name: item.Name, URL: siteURL(name, port)})
			}
		}
	}
	return addresses, nil
}

func siteURL(host string, open ports.Port) string {
	scheme := "http"
	if open.Port == httpsPort {
		scheme = "https"
	}
	if open.HostPort == int(open.Port) {
		return scheme + "://" + host
	}
	return fmt.Sprintf("%s://%s:%d", scheme, host, open.HostPort)
}

// releaseLoadBalancers takes back the addresses, at which nothing answers any more.
func releaseLoadBalancers(ctx context.Context, c *Cluster, _ Settings, _ steps.Reporter) error {
	var services corev1.ServiceList
	if err := c.Client.List(ctx, &services); err != nil {
		return err
	}
	for _, service := range slices.DeleteFunc(services.Items, func(s corev1.Service) bool { return !ingress.Claimed(&s) }) {
		patch := client.MergeFrom(service.DeepCopy())
		service.Status.LoadBalancer.Ingress = nil
		if err := c.Client.Status().Patch(ctx, &service, patch); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("take back the address of Service %s: %w", client.ObjectKeyFromObject(&service), err)
		}
	}
	return nil
}
